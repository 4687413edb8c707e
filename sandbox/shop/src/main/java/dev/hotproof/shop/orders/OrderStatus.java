package dev.hotproof.shop.orders;

public enum OrderStatus {
    PLACED,
    SHIPPED,
    CANCELLED
}
