package dev.hotproof.agent.capture;

import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OpenObjectsTest {
    @Test
    void threadsThatShareBucketsEachSeeAnIdentityMap() {
        OpenObjects open = new OpenObjects();
        IntStream.range(0, 4).parallel().forEach(seed -> {
            Random random = new Random(seed);
            List<String> equalKeys = Stream.generate(() -> new String("key")).limit(5000).toList();
            Map<Object, StatementState> model = new IdentityHashMap<>();
            for (int step = 0; step < 100_000; step++) {
                Object key = equalKeys.get(random.nextInt(equalKeys.size()));
                StatementState fresh = new StatementState();
                switch (random.nextInt(3)) {
                    case 0 -> assertSame(model.computeIfAbsent(key, absent -> fresh), open.putIfAbsent(key, fresh));
                    case 1 -> assertSame(model.remove(key), open.remove(key));
                    default -> assertSame(model.get(key), open.get(key));
                }
            }
        });
    }
}
