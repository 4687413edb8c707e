package dev.hotproof.shop.orders;

import dev.hotproof.shop.pricing.Quote;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.math.BigDecimal;

@Entity
public class OrderLine {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private Long id;

    @ManyToOne(fetch = FetchType.LAZY)
    private Order order;

    private String sku;
    private int quantity;
    private BigDecimal total;

    protected OrderLine() {}

    OrderLine(Order order, Quote quote) {
        this.order = order;
        this.sku = quote.sku();
        this.quantity = quote.quantity();
        this.total = quote.total();
    }

    public BigDecimal getTotal() {
        return total;
    }
}
