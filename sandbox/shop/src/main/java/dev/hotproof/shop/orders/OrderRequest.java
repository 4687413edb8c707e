package dev.hotproof.shop.orders;

import java.util.List;

public record OrderRequest(String customer, List<Item> items) {
    public record Item(String sku, int quantity) {}
}
