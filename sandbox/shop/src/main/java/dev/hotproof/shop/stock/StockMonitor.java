package dev.hotproof.shop.stock;

import dev.hotproof.shop.catalog.ProductRepository;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Logs and queries in the background, whatever else the shop is doing. */
@Component
public class StockMonitor {
    private static final Logger log = LoggerFactory.getLogger(StockMonitor.class);

    private final ProductRepository products;
    private final int low;

    public StockMonitor(ProductRepository products, @Value("${shop.stock.low}") int low) {
        this.products = products;
        this.low = low;
    }

    @Scheduled(fixedDelayString = "${shop.stock.interval}")
    public void check() {
        log.info("Stock check: {} running low", products.countByStockLessThan(low));
    }
}
