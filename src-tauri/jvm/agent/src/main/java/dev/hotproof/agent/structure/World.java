package dev.hotproof.agent.structure;

import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.bytes.Overlay;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Listing;
import dev.hotproof.agent.jvm.LoadedClasses;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** The program's classes for one request: as the JVM has them, and as they are written once the request is in. */
final class World {
    /** One of those two views, without code. */
    static final class View {
        private final Function<String, byte[]> source;
        private final Map<String, Optional<ClassNode>> types = new HashMap<>();
        private final Map<String, Map<String, Member>> members = new HashMap<>();

        private View(Function<String, byte[]> source) {
            this.source = source;
        }

        /** Null for a class that cannot be found. */
        ClassNode type(String name) {
            return name == null || name.startsWith("[") ? null
                    : types.computeIfAbsent(name, unseen -> Optional.ofNullable(source.apply(name)).map(Code::outline)).orElse(null);
        }

        Map<String, Member> members(String name) {
            ClassNode type = type(name);
            return type == null ? Collections.emptyMap() : members.computeIfAbsent(name, unseen -> Member.all(type));
        }

        /** Its superclasses, nearest first, and then all interfaces, each before those that it extends. */
        List<String> supertypes(String name) {
            List<String> order = new ArrayList<>();
            for (ClassNode level = type(name); level != null && !order.contains(level.name); level = type(level.superName)) {
                order.add(level.name);
            }
            new ArrayList<>(order).forEach(level -> addInterfaces(level, order));
            order.remove(name);
            return order;
        }

        private void addInterfaces(String name, List<String> order) {
            for (String implemented : type(name) == null ? Collections.<String>emptyList() : type(name).interfaces) {
                order.remove(implemented);
                order.add(implemented);
                addInterfaces(implemented, order);
            }
        }

        /** What an instruction that names {@code owner} gets, or null. */
        Member resolve(String owner, String key) {
            Member own = members(owner).get(key);
            return own != null || key.startsWith("<init>") ? own : inherited(owner, key);
        }

        Member inherited(String heir, String key) {
            Member bodiless = null;
            for (String level : supertypes(heir)) {
                Member member = members(level).get(key);
                if (member == null || member.is(Opcodes.ACC_PRIVATE)) {
                    continue;
                } else if (!Code.isInterface(member.owner) || member.field != null) {
                    return member;
                } else if (!member.is(Opcodes.ACC_STATIC | Opcodes.ACC_ABSTRACT)) {
                    return member;
                } else if (member.is(Opcodes.ACC_ABSTRACT) && bodiless == null) {
                    bodiless = member;
                }
            }
            return bodiless;
        }
    }

    final ClassLoader application;
    final Map<String, Lowered> lowered;
    final Map<String, byte[]> requested;
    final View written = new View(this::next);
    final View real = new View(this::shape);

    private final ClassBytes classes;
    private final Listing listing = Listing.recent();
    private final Map<String, Optional<byte[]>> held = new HashMap<>();
    /** With the classes of lambdas. Null until it is needed. */
    private List<Class<?>> all;

    World(ClassBytes classes, ClassLoader application, Map<String, Lowered> lowered, Map<String, byte[]> requested) {
        this.classes = classes;
        this.application = application;
        this.lowered = lowered;
        this.requested = requested;
    }

    /** The application's copy of a class, or null. */
    Class<?> loaded(String name) {
        List<Class<?>> found = copies(name);
        return found.isEmpty() ? null : found.get(0);
    }

    List<Class<?>> copies(String name) {
        List<Class<?>> found = listing.copies(name == null ? null : Names.dotted(name));
        found.sort(Comparator.comparing(type -> type.getClassLoader() != application));
        // A copy in a parent loader that a nearer one hides, as with Spring Boot's devtools, never runs.
        if (found.size() > 1 && found.get(0).getClassLoader() == application) {
            found.removeIf(type -> type.getClassLoader() != application && Application.delegatesTo(application, type.getClassLoader()));
        }
        return found;
    }

    List<Class<?>> subtypes(Class<?> type) {
        all = all == null ? LoadedClasses.all() : all;
        List<Class<?>> found = new ArrayList<>(all);
        found.removeIf(other -> other == type || !type.isAssignableFrom(other));
        return found;
    }

    /** The class as written before this request, or null. */
    byte[] current(String name) {
        return lowered.containsKey(name) ? lowered.get(name).written : held(name);
    }

    byte[] next(String name) {
        return requested.containsKey(name) ? requested.get(name) : current(name);
    }

    /** What the JVM runs, or would load. */
    byte[] held(String name) {
        return lowered.containsKey(name) ? lowered.get(name).parts.get(name) : held.computeIfAbsent(name, this::read).orElse(null);
    }

    /** A class that is not loaded takes any shape. */
    private byte[] shape(String name) {
        return loaded(name) == null ? next(name) : held(name);
    }

    private Optional<byte[]> read(String name) {
        Class<?> type = loaded(name);
        byte[] running = type == null || type.getClassLoader() == null ? null : classes.uninstrumented(type);
        ClassLoader loader = type == null ? application : type.getClassLoader();
        return Optional.ofNullable(running != null ? running : Overlay.unloadedCode(classes, Names.dotted(name), loader));
    }

    /** The class whose private members this one may use. A class that was written later cannot join a loaded nest. */
    String nestOf(String name) {
        ClassNode type = real.type(name);
        ClassNode host = type == null ? null : real.type(type.nestHostClass);
        return host != null && Code.orEmpty(host.nestMembers).contains(name) ? host.name : name;
    }
}
