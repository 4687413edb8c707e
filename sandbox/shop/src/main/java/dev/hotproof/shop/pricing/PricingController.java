package dev.hotproof.shop.pricing;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class PricingController {
    private final PricingService pricing;

    public PricingController(PricingService pricing) {
        this.pricing = pricing;
    }

    @GetMapping("/quote")
    public Quote quote(@RequestParam String sku, @RequestParam int quantity) {
        return pricing.quote(sku, quantity);
    }
}
