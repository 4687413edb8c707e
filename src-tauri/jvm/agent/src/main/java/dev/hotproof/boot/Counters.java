package dev.hotproof.boot;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;

/** The methods that probes in swapped code call. With no call running, each costs a field read or two. */
public final class Counters {
    private static final int IFEQ = 153;
    private static final int IF_ICMPEQ = 159;
    private static final int IF_ACMPEQ = 165;
    private static final int IFNULL = 198;
    /** A counter from here on is in an initialiser, which runs while the program starts and so in no call. */
    private static final int FIRST_LASTING = 3 << 29;

    /** Those of them that have been hit. */
    static final Set<Integer> LASTING = ConcurrentHashMap.newKeySet();

    /** Told of every hit, on the thread that made it, while a swap looks for threads in old code. */
    public static volatile IntConsumer observer;

    private Counters() {}

    public static void hit(int counter) {
        if (isWanted(counter) || observer != null) {
            count(counter);
        }
    }

    public static void ifInt(int value, int opcode, int counter) {
        ifInts(value, 0, opcode - IFEQ + IF_ICMPEQ, counter);
    }

    public static void ifInts(int left, int right, int opcode, int counter) {
        if (isWanted(counter) && holds(left, right, opcode)) {
            count(counter);
        }
    }

    public static void ifRef(Object value, int opcode, int counter) {
        if ((value == null) == (opcode == IFNULL)) {
            hit(counter);
        }
    }

    public static void ifRefs(Object left, Object right, int opcode, int counter) {
        if ((left == right) == (opcode == IF_ACMPEQ)) {
            hit(counter);
        }
    }

    public static void ifCase(int value, int key, int counter) {
        if (value == key) {
            hit(counter);
        }
    }

    public static void ifDefault(int value, String keys, int counter) {
        if (isWanted(counter) && !("," + keys + ",").contains("," + value + ",")) {
            count(counter);
        }
    }

    private static boolean isWanted(int counter) {
        return Calls.anyRunning() || counter >= FIRST_LASTING;
    }

    private static boolean holds(int left, int right, int opcode) {
        switch (opcode - IF_ICMPEQ) {
            case 0:
                return left == right;
            case 1:
                return left != right;
            case 2:
                return left < right;
            case 3:
                return left >= right;
            case 4:
                return left > right;
            default:
                return left <= right;
        }
    }

    private static void count(int counter) {
        try {
            if (counter >= FIRST_LASTING && !LASTING.contains(counter)) {
                LASTING.add(counter);
            }
            Call call = Calls.current();
            if (call != null) {
                call.count(counter);
            }
            IntConsumer watching = observer;
            if (watching != null) {
                watching.accept(counter);
            }
        } catch (VirtualMachineError exhausted) {
            // Out of stack or heap: the hit is lost, and the application meets the error in its own code.
        }
    }
}
