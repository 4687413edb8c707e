// A Spring Boot test of the shop's prices, which fails until they are fixed.

import type { Workspace } from "../harness/index.ts";

const STARTER = `<dependency><groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-test</artifactId><scope>test</scope></dependency>`;
const TEST = `package dev.hotproof.shop;

    import dev.hotproof.shop.pricing.PricingService;
    import org.junit.jupiter.api.*;

    @org.springframework.boot.test.context.SpringBootTest
    class PricingTest {
        @org.springframework.beans.factory.annotation.Autowired PricingService pricing;

        @Test
        void bulk() {
            Assertions.assertEquals("225.00", pricing.quote("KETTLE", 10).total().toString());
        }
    }`;

export function addPricingTest(shop: Workspace): void {
  shop.edit("pom.xml", "</dependencies>", `${STARTER}</dependencies>`);
  shop.write("src/test/java/dev/hotproof/shop/PricingTest.java", TEST);
}
