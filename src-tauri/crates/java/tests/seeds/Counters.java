package dev.hotproof.boot;

import java.io.*;
import java.lang.annotation.*;
import java.util.*;
import java.util.function.*;

/** Small classes with every kind of code and attribute. This one has the name of the agent's counters. */
class Counters {
    static void hit(int counter) {}
}

@Retention(RetentionPolicy.RUNTIME)
@interface Marks {
    Mark[] value() default @Mark(name = "x");
}

@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE_USE, ElementType.PARAMETER})
@interface Mark {
    String name() default "";

    Thread.State[] states() default {Thread.State.NEW};

    Class<?> type() default int[].class;
}

@Marks({@Mark(name = "a"), @Mark(type = List.class)})
sealed interface Shape {
    record Box<T extends @Mark Comparable<? super T>>(@Mark T side, long[][] marks) implements Shape {}
}

class Branches {
    @SuppressWarnings("fallthrough")
    static int run(int n, String word, Thread.State state) {
        int total = 0;
        for (int i = 0; i < n; i++) {
            Counters.hit(1);
            switch (i) {
                case 1: total += 300;
                case 2: continue;
                case 3: break;
                default: total--;
            }
            boolean odd = i % 2 == 1;
            total += odd ? 1 : 2;
        }
        switch (word) {
            case "a": return 1;
            case "b": total *= 2;
        }
        return switch (state) {
            case NEW -> total;
            default -> -1;
        };
    }
}

class Handlers {
    long count;

    synchronized double run(@Mark File file) throws IOException {
        try (@Mark Reader reader = new FileReader(file)) {
            synchronized (this) {
                return reader.read() * 1.5;
            }
        } catch (IllegalStateException | EOFException failure) {
            Counters.hit(2);
            return (@Mark int) count;
        } finally {
            count += 1L << 40;
        }
    }
}

class Lambdas {
    static final Map<String, ? extends Supplier<?>> ALL = Map.of();

    Function<Object, String> run(float rate) {
        Supplier<Object> first = () -> new int[2][3], second = () -> "é\ud800";
        return it -> "rate " + rate + first.get() + second.get() + (it instanceof String text ? text : ALL);
    }
}
