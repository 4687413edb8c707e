package dev.hotproof.shop.pricing;

import java.math.BigDecimal;

public record Quote(String sku, int quantity, BigDecimal unitPrice, BigDecimal total) {}
