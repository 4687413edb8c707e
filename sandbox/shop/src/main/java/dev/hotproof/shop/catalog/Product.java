package dev.hotproof.shop.catalog;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.math.BigDecimal;

@Entity
public class Product {
    @Id
    private String sku;

    private String name;
    private BigDecimal price;
    private int stock;

    protected Product() {}

    public String getSku() {
        return sku;
    }

    public String getName() {
        return name;
    }

    public BigDecimal getPrice() {
        return price;
    }

    public int getStock() {
        return stock;
    }

    public void takeFromStock(int quantity) {
        if (quantity > stock) {
            throw new IllegalArgumentException("Only " + stock + " of " + sku + " in stock");
        }
        stock -= quantity;
    }
}
