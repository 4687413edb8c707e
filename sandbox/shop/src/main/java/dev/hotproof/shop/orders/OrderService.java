package dev.hotproof.shop.orders;

import dev.hotproof.shop.catalog.Product;
import dev.hotproof.shop.catalog.ProductRepository;
import dev.hotproof.shop.pricing.PricingService;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class OrderService {
    private static final Logger log = LoggerFactory.getLogger(OrderService.class);

    private final OrderRepository orders;
    private final ProductRepository products;
    private final PricingService pricing;

    public OrderService(OrderRepository orders, ProductRepository products, PricingService pricing) {
        this.orders = orders;
        this.products = products;
        this.pricing = pricing;
    }

    @Transactional(readOnly = true)
    public List<OrderSummary> list() {
        return summarize(orders.findAllByOrderById());
    }

    @Transactional(readOnly = true)
    public List<OrderSummary> withStatus(OrderStatus status) {
        return summarize(orders.findByStatusOrderById(status));
    }

    /** Takes every item from stock and saves the order, or changes nothing. */
    @Transactional
    public OrderSummary place(OrderRequest request) {
        if (request.customer() == null || request.customer().isBlank()) {
            throw new IllegalArgumentException("An order needs a customer");
        }
        if (request.items() == null || request.items().isEmpty()) {
            throw new IllegalArgumentException("An order needs at least one item");
        }
        Order order = new Order(request.customer());
        for (OrderRequest.Item item : request.items()) {
            Product product =
                    products.findLockedBySku(item.sku()).orElseThrow(() -> ProductRepository.unknown(item.sku()));
            order.add(pricing.quote(item.sku(), item.quantity()));
            product.takeFromStock(item.quantity());
        }
        OrderSummary placed = orders.save(order).summarize();
        log.info("Placed order {} for {} at {}", placed.id(), placed.customer(), placed.total());
        return placed;
    }

    private static List<OrderSummary> summarize(List<Order> found) {
        return found.stream().map(Order::summarize).toList();
    }
}
