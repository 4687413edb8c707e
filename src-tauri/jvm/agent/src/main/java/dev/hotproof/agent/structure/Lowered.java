package dev.hotproof.agent.structure;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** What is remembered of a class that the JVM holds in another form than it was written in. Names have slashes. */
final class Lowered {
    /** As compiled, with its counters. */
    byte[] written;
    /** What the JVM was given for it: the class first, then its companions. */
    final Map<String, byte[]> parts = new LinkedHashMap<>();
    /** The companion of each member that was ever added, by key. An abstract method has the empty name. */
    final Map<String, String> homes = new HashMap<>();
    /** The counter of each removed method that now calls the inherited one. */
    final Map<String, Integer> counters = new HashMap<>();
    /** Lambdas and accessors of earlier versions, by name, which an edit may bring back. */
    final Map<String, Likeness> earlier = new HashMap<>();
    /** The companion with static fields whose initialiser threw, or null. */
    volatile String failed;

    static boolean hasOnlyFields(byte[] companion) {
        return Code.outline(companion).methods.stream().allMatch(method -> method.name.equals("<clinit>"));
    }
}
