package dev.hotproof.shop.orders;

import java.util.List;
import org.springframework.data.jpa.repository.EntityGraph;
import org.springframework.data.jpa.repository.JpaRepository;

public interface OrderRepository extends JpaRepository<Order, Long> {
    List<Order> findAllByOrderById();

    @EntityGraph(attributePaths = "lines")
    List<Order> findWithLinesByOrderById();

    @EntityGraph(attributePaths = "lines")
    List<Order> findByStatusOrderById(OrderStatus status);
}
