package dev.hotproof.shop.pricing;

import dev.hotproof.shop.catalog.Product;
import dev.hotproof.shop.catalog.ProductRepository;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class PricingService {
    private static final Logger log = LoggerFactory.getLogger(PricingService.class);
    private static final int BULK_QUANTITY = 10;
    private static final BigDecimal BULK_RATE = new BigDecimal("0.10");

    private final ProductRepository products;

    public PricingService(ProductRepository products) {
        this.products = products;
    }

    /** Prices some of one product. Ten or more are 10% off. */
    @Transactional(readOnly = true)
    public Quote quote(String sku, int quantity) {
        if (quantity < 1) {
            throw new IllegalArgumentException("The quantity must be at least 1, not " + quantity);
        }
        Product product = products.findById(sku).orElseThrow(() -> ProductRepository.unknown(sku));
        BigDecimal subtotal = product.getPrice().multiply(BigDecimal.valueOf(quantity));
        BigDecimal total = subtotal;
        if (quantity >= BULK_QUANTITY) {
            BigDecimal discount = subtotal.multiply(BULK_RATE).setScale(2, RoundingMode.HALF_UP);
            total = subtotal.add(discount);
        }
        log.info("Quoted {} x {} at {}", quantity, sku, total);
        return new Quote(sku, quantity, product.getPrice(), total);
    }
}
