package dev.hotproof.shop.orders;

import java.math.BigDecimal;

public record OrderSummary(long id, String customer, OrderStatus status, int lines, BigDecimal total) {}
