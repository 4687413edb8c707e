package dev.hotproof.agent.structure;

import dev.hotproof.agent.jvm.Internals;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.boot.Dispatch;
import dev.hotproof.boot.Links;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A lowering on its way into the JVM. The swap defines the companions, calls {@link #link}, and redefines the rest. */
public final class Change {
    private static final Links.Powers POWERS = new Links.Powers() {
        @Override
        public Object allocate(Class<?> type) throws ReflectiveOperationException {
            return Internals.allocate(type);
        }

        @Override
        public <T extends AccessibleObject & java.lang.reflect.Member> T open(T member) throws ReflectiveOperationException {
            return Reflect.accessible(member);
        }
    };

    /** What the JVM gets in place of the requested classes and beside them, by name. */
    public final Map<String, byte[]> classes = new LinkedHashMap<>();
    /** The companions that it lacks, each with its class. */
    public final Map<String, Class<?>> fresh = new LinkedHashMap<>();

    private final Lowering lowering;
    private final List<String> waiting;
    private final Map<Class<?>, Map<String, MethodHandle>> before = new HashMap<>();
    private final Map<Class<?>, Map<String, MethodHandle>> after = new HashMap<>();

    Change(Lowering lowering, List<String> waiting) {
        this.lowering = lowering;
        this.waiting = waiting;
        lowering.changes().forEach((part, bytes) -> {
            String host = Names.written(part);
            classes.put(Names.dotted(part), bytes);
            if (!part.equals(host) && lowering.world.loaded(part) == null) {
                fresh.put(Names.dotted(part), lowering.subjects.get(host).loaded);
            }
        });
    }

    static void start() {
        Links.install(POWERS);
    }

    /** Verifies the new companions and makes their methods known, since new code may call them the moment that it is in. */
    public void link() throws ReflectiveOperationException {
        for (Map.Entry<String, Class<?>> companion : fresh.entrySet()) {
            Class.forName(companion.getKey(), false, companion.getValue().getClassLoader()).getDeclaredConstructors();
        }
        for (String name : lowering.results.keySet()) {
            Subject subject = lowering.subjects.get(name);
            Map<String, MethodHandle> methods = new HashMap<>();
            for (Member member : subject.added.values()) {
                if (member.isVirtual() && !member.is(Opcodes.ACC_ABSTRACT)) {
                    methods.put(member.key, handle(subject.loaded, subject.homeOf(member.key), member));
                }
            }
            if (subject.loaded != null) {
                after.put(subject.loaded, methods);
            }
        }
        after.forEach((host, methods) -> before.put(host, Dispatch.publish(POWERS, host, methods)));
    }

    static MethodHandle handle(Class<?> host, String companion, Member member) throws ReflectiveOperationException {
        for (Method method : Class.forName(Names.dotted(companion), false, host.getClassLoader()).getDeclaredMethods()) {
            if (method.getName().equals(member.name) && Type.getMethodDescriptor(method).equals(Bodies.descriptorInCompanion(member))) {
                return MethodHandles.lookup().unreflect(Reflect.accessible(method)).asFixedArity();
            }
        }
        throw new NoSuchMethodException(companion + "." + member.name);
    }

    public void abandon() {
        before.forEach((host, methods) -> Dispatch.publish(POWERS, host, methods));
    }

    /** Call once the JVM has taken the classes. */
    public void commit() {
        Map<String, Lowered> lowered = lowering.world.lowered;
        lowered.putAll(lowering.results);
        waiting.clear();
        for (Subject subject : lowering.subjects.values()) {
            if (subject.statics != null && !subject.statics.methods.isEmpty()) {
                waiting.add(Names.dotted(subject.statics.name));
            }
        }
        announce(lowered);
    }

    /** A line {@code +COMPANION} for each companion, and {@code -CLASS NAME DESCRIPTOR} for each member that is gone from the source. */
    static void announce(Map<String, Lowered> lowered) {
        List<String> lines = new ArrayList<>();
        lowered.forEach((name, state) -> {
            Map<String, Member> written = Member.all(Code.outline(state.written));
            state.parts.forEach((part, bytes) -> {
                List<String> live = new ArrayList<>();
                for (Member member : written.values()) {
                    if (part.equals(name)) {
                        live.add(member.name + " " + member.descriptor);
                    } else if (part.equals(state.homes.get(member.key))) {
                        live.add(member.field != null ? member.name + " " + member.descriptor
                                : Bodies.nameInCompanion(member) + " " + Bodies.descriptorInCompanion(member));
                    }
                }
                if (!part.equals(name)) {
                    lines.add("+" + Names.dotted(part));
                }
                Member.all(Code.outline(bytes)).values().stream().filter(it -> !it.is(Opcodes.ACC_SYNTHETIC) || Numbered.isLambda(it.name))
                        .map(it -> it.name + " " + it.descriptor).filter(it -> !live.contains(it) && !it.startsWith("<clinit>"))
                        .forEach(it -> lines.add("-" + Names.dotted(part) + " " + it));
            });
        });
        Links.announce(POWERS, lines.isEmpty() ? null : String.join("\n", lines));
    }
}
