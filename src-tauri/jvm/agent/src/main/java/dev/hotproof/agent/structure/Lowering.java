package dev.hotproof.agent.structure;

import dev.hotproof.agent.bytes.Visibility;
import java.net.URL;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;

/**
 * Turns classes as they are written into classes that a stock JVM takes. A loaded class keeps its shape, what is new
 * goes into companions, and code is pointed at both. It changes nothing in the JVM. Classes that were lowered before
 * are lowered again, since what their instructions mean may have changed.
 */
final class Lowering {
    final World world;
    final Map<String, Subject> subjects = new TreeMap<>();
    /** The keys of members that an instruction may not reach as it is. */
    final Set<String> unusual = new HashSet<>();
    /** Why it cannot be done, by class. */
    final Map<String, Set<String>> refusals = new LinkedHashMap<>();
    /** The classes that the JVM must hold in another form than they are written in. */
    final Map<String, Lowered> results = new LinkedHashMap<>();

    private final boolean jvmAddsMembers;

    /** {@code counters} are for removed overrides, by class, a dot, name and descriptor. */
    Lowering(World world, Map<String, Integer> counters, boolean jvmAddsMembers) {
        this.world = world;
        this.jvmAddsMembers = jvmAddsMembers;
        Set<String> names = new TreeSet<>(world.requested.keySet());
        names.addAll(world.lowered.keySet());
        names.forEach(this::subject);
        for (String name : world.requested.keySet()) {
            new Limits(this, subjects.get(name)).check(jvmAddsMembers);
        }
        if (!refusals.isEmpty()) {
            return;
        } else if (jvmAddsMembers) {
            world.requested.keySet().stream().filter(name -> world.loaded(name) != null && subjects.get(name).keepRemovedPrivateMethods())
                    .forEach(name -> results.put(name, subjects.get(name).next));
            return;
        }
        for (Subject subject : new ArrayList<>(subjects.values())) {
            subject.added.values().stream().filter(it -> it.isVirtual() && !it.is(Opcodes.ACC_ABSTRACT)).forEach(this::override);
        }
        subjects.values().forEach(subject -> layOut(subject, counters));
        for (String name : world.requested.keySet()) {
            new Limits(this, subjects.get(name)).checkInheritance();
        }
        for (Subject subject : subjects.values()) {
            subject.methods().forEach((method, moved) -> new Rewriter(this, subject, method, moved).bridgeLambdas());
            subject.methods().forEach((method, moved) -> new Rewriter(this, subject, method, moved).rewrite());
        }
        subjects.values().forEach(this::assemble);
    }

    /** The classes and companions that the JVM gets anew, beside the requested classes that need no lowering. */
    Map<String, byte[]> changes() {
        Map<String, byte[]> changes = new LinkedHashMap<>();
        results.forEach((name, next) -> {
            Map<String, byte[]> given = world.lowered.containsKey(name) ? world.lowered.get(name).parts : Collections.emptyMap();
            if (world.requested.containsKey(name) || next.parts.keySet().stream().anyMatch(part -> !Arrays.equals(next.parts.get(part), given.get(part)))) {
                changes.putAll(next.parts);
                // One with nothing but fields never changes, and could not if its initialiser has failed.
                changes.keySet().removeIf(part -> !part.equals(name) && given.containsKey(part) && Lowered.hasOnlyFields(given.get(part)));
            }
        });
        return changes;
    }

    private Subject subject(String name) {
        return subjects.computeIfAbsent(name, unseen -> new Subject(world, name, jvmAddsMembers));
    }

    void refuse(String name, String reason) {
        refusals.computeIfAbsent(name, unseen -> new LinkedHashSet<>()).add(reason);
    }

    String homeOf(Member member) {
        Subject subject = subjects.get(member.owner.name);
        return subject == null ? null : subject.homeOf(member.key);
    }

    boolean yields(Member member) {
        Subject subject = member == null ? null : subjects.get(member.owner.name);
        return subject != null && subject.overridden.contains(member.key);
    }

    /** Callers that know nothing of an added override arrive at the inherited method, which must pass them on. */
    private void override(Member method) {
        String heir = method.owner.name;
        Member inherited = world.real.inherited(heir, method.key);
        if (inherited == null || !inherited.reaches(heir) || Code.isInterface(method.owner) && inherited.owner.name.equals(Code.OBJECT)) {
            return;
        }
        String parent = inherited.owner.name;
        String obstacle = !isOwn(world.loaded(parent), world.loaded(heir)) ? "is not a class of this program"
                : inherited.is(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE) ? "has no code for it"
                : inherited.is(Opcodes.ACC_SYNCHRONIZED) ? "has it synchronized"
                : Code.isInterface(method.owner) ? "is an interface too" : null;
        if (obstacle != null) {
            refuse(heir, method + " was added, and cannot be dispatched for every caller: it overrides that of "
                    + Names.dotted(parent) + ", which " + obstacle);
            return;
        }
        subject(parent).overridden.add(method.key);
        // The classes between may call it through super.
        world.real.supertypes(heir).stream().filter(it -> world.real.supertypes(it).contains(parent)).forEach(this::subject);
    }

    /** From the same jar or from a folder, and so neither the JDK's nor a library's. */
    private static boolean isOwn(Class<?> type, Class<?> edited) {
        String origin = type == null || type.getClassLoader() != edited.getClassLoader() ? null : originOf(type);
        return origin != null && (origin.equals(originOf(edited)) || origin.startsWith("file:") && origin.endsWith("/"));
    }

    private static String originOf(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null ? "" : location.toString();
    }

    private void layOut(Subject subject, Map<String, Integer> counters) {
        subject.layOut();
        for (Member gone : subject.forwarded) {
            Integer counter = counters.get(subject.name + "." + gone.name + gone.descriptor);
            if (counter != null) {
                subject.next.counters.put(gone.key, counter);
            }
        }
        subject.addForwarders();
        unusual.addAll(subject.added.keySet());
        unusual.addAll(subject.overridden);
        Map<String, Member> real = world.real.members(subject.name);
        world.written.members(subject.name).values().stream()
                .filter(it -> real.containsKey(it.key) && real.get(it.key).access != it.access).forEach(it -> unusual.add(it.key));
    }

    private void assemble(Subject subject) {
        try {
            if (!refusals.isEmpty() || !subject.assemble()) {
                return;
            }
        } catch (MethodTooLargeException | ClassTooLargeException large) {
            refuse(subject.name, "the code that reaches the added members would make it too large for the JVM");
            return;
        }
        results.put(subject.name, subject.next);
        List<Class<?>> copies = world.copies(subject.name);
        if (copies.size() > 1) {
            refuse(subject.name, "members were added or removed, and " + copies.size() + " class loaders define it");
        } else if (!Visibility.seesHooks(copies.isEmpty() ? world.application : copies.get(0).getClassLoader())) {
            refuse(subject.name, "members were added or removed, and its class loader hides the agent's classes");
        } else if ((subject.node.version & 0xffff) < Opcodes.V1_8) {
            refuse(subject.name, "members were added or removed, and it is compiled for a Java before 8");
        }
    }
}
