package dev.hotproof.agent.capture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final class Numbered extends Entry {
        final int producer;
        final int weight;

        Numbered(int producer, int number, int weight) {
            super(number);
            this.producer = producer;
            this.weight = weight;
        }

        @Override
        int weight() {
            return weight;
        }

        @Override
        void describe(JsonObject json) {}
    }

    /** A list that drops its oldest as soon as it is over a bound. */
    private static final class Model {
        final List<Entry> entries = new ArrayList<>();
        long dropped;

        void keepNewest(int most, int mostWeight) {
            while (entries.size() > most || entries.stream().mapToInt(Entry::weight).sum() > mostWeight) {
                entries.remove(0);
                dropped++;
            }
        }
    }

    @Test
    void keepsAndDropsWhatAPlainBoundedListWould() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            // The large ones have chains of several stretches.
            int scale = seed % 5 == 0 ? 12 : 1;
            int most = 1 + random.nextInt(20 * scale);
            int mostWeight = 10 + random.nextInt(200 * scale);
            Backlog backlog = new Backlog(most, mostWeight);
            Model model = new Model();
            for (int step = 0; step < 60; step++) {
                for (int left = random.nextInt((1 << random.nextInt(8)) * Math.min(scale, 4)); left > 0; left--) {
                    Entry entry = new Numbered(0, step, 1 + random.nextInt(random.nextInt(20) == 0 ? 250 : 10));
                    backlog.add(entry);
                    model.entries.add(entry);
                    model.keepNewest(most, mostWeight);
                }
                int count = random.nextInt(most + 1);
                if (random.nextBoolean()) {
                    List<Entry> oldest = model.entries.subList(0, Math.min(count, model.entries.size()));
                    assertEquals(oldest, backlog.take(count), "seed " + seed);
                    oldest.clear();
                } else {
                    model.keepNewest(count, mostWeight);
                    backlog.keepNewest(count);
                }
                assertEquals(model.entries.size(), backlog.size(), "seed " + seed);
                assertEquals(model.dropped, backlog.dropped(), "seed " + seed);
            }
        }
    }

    @Test
    void everyEntryOfRacingThreadsIsTakenInOrderOrCounted() {
        int each = 50_000;
        Backlog backlog = new Backlog(500, 4000);
        List<Thread> producers = IntStream.range(0, 4).mapToObj(producer -> new Thread(() -> {
            for (int number = 1; number <= each; number++) {
                backlog.add(new Numbered(producer, number, 1 + number % 16));
            }
        })).toList();
        producers.forEach(Thread::start);
        long[] last = new long[producers.size()];
        long seen = 0;
        while (producers.stream().anyMatch(Thread::isAlive) || backlog.size() > 0) {
            for (Entry entry : backlog.take(100)) {
                int producer = ((Numbered) entry).producer;
                assertTrue(entry.timestamp > last[producer]);
                last[producer] = entry.timestamp;
                seen++;
            }
        }
        assertEquals(each * producers.size(), seen + backlog.takeDropped());
    }
}
