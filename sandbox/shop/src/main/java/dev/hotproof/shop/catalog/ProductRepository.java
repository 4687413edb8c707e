package dev.hotproof.shop.catalog;

import jakarta.persistence.LockModeType;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;

public interface ProductRepository extends JpaRepository<Product, String> {
    long countByStockLessThan(int stock);

    /** Holds the row until the transaction ends, so that two orders cannot take the same stock. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<Product> findLockedBySku(String sku);

    static NoSuchElementException unknown(String sku) {
        return new NoSuchElementException("No product has the SKU " + sku);
    }
}
