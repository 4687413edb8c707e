package dev.hotproof.agent.structure;

import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;

/** The edits of one class that no lowering can make faithfully. Each reason names its member. */
final class Limits {
    /** Members that a weaver has put in, with code that depends on them. */
    private static final Pattern WOVEN = Pattern.compile("\\$\\$_hibernate_.*|ajc\\$.*|.*_aroundBody\\d+|_persistence_.*|\\$jacoco.*");
    private static final int VISIBILITY = Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED | Opcodes.ACC_PRIVATE;

    private final Lowering lowering;
    private final World world;
    private final Subject subject;
    private final String name;

    Limits(Lowering lowering, Subject subject) {
        this.lowering = lowering;
        this.world = lowering.world;
        this.subject = subject;
        this.name = subject.name;
    }

    private void refuse(String reason) {
        lowering.refuse(name, reason);
    }

    void check(boolean jvmAddsMembers) {
        ClassNode old = world.loaded(name) == null ? null : world.real.type(name);
        if (old == null) {
            return;
        }
        ClassNode next = subject.node;
        if (!Objects.equals(old.superName, next.superName)) {
            refuse("its superclass changed from " + Names.dotted(old.superName) + " to " + Names.dotted(next.superName));
        }
        compare("enum constant", constants(old), constants(next));
        if (jvmAddsMembers) {
            return;
        }
        if (!old.interfaces.equals(next.interfaces)) {
            refuse(Names.dotted("its interfaces changed from " + old.interfaces + " to " + next.interfaces));
        }
        if (((old.access ^ next.access) & 0xffff & ~Opcodes.ACC_SUPER) != 0) {
            refuse("its modifiers changed");
        }
        compare("record component", components(old), components(next));
        if (!new HashSet<>(Code.orEmpty(old.permittedSubclasses)).equals(new HashSet<>(Code.orEmpty(next.permittedSubclasses)))) {
            compare("permitted subclass", Code.orEmpty(old.permittedSubclasses), Code.orEmpty(next.permittedSubclasses));
        }
        if (lowering.refusals.containsKey(name)) {
            return;
        }
        Map<String, Member> real = world.real.members(name);
        world.written.members(name).values().stream().filter(it -> real.containsKey(it.key)).forEach(it -> kept(real.get(it.key), it));
        subject.added.values().forEach(this::added);
        subject.removed.values().forEach(this::removed);
    }

    private static List<String> constants(ClassNode type) {
        return type.fields.stream().filter(it -> (it.access & Opcodes.ACC_ENUM) != 0).map(it -> it.name).collect(Collectors.toList());
    }

    private static List<String> components(ClassNode type) {
        Map<String, Member> members = Member.all(type);
        return Code.orEmpty(type.recordComponents).stream()
                .map(it -> String.valueOf(members.get(Member.key(it.name, it.descriptor, false))).replaceFirst("field ", "")).collect(Collectors.toList());
    }

    private void compare(String kind, List<String> old, List<String> next) {
        next.stream().filter(it -> !old.contains(it)).forEach(it -> refuse(kind + " " + Names.dotted(it) + " was added"));
        old.stream().filter(it -> !next.contains(it)).forEach(it -> refuse(kind + " " + Names.dotted(it) + " was removed"));
        if (!old.equals(next) && new HashSet<>(old).equals(new HashSet<>(next))) {
            refuse("the order of its " + kind + "s changed");
        }
    }

    /** The JVM keeps the old flags. Code gets round those of visibility, and takes a lock by itself. */
    private void kept(Member old, Member next) {
        int lost = old.access & ~next.access;
        int fixed = old.field != null ? Opcodes.ACC_VOLATILE | Opcodes.ACC_TRANSIENT : Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE;
        int needed = old.field != null ? old.is(Opcodes.ACC_STATIC) ? Opcodes.ACC_FINAL : 0 : Opcodes.ACC_SYNCHRONIZED;
        int changed = (old.access ^ next.access) & fixed | lost & needed;
        if (changed != 0) {
            refuse("the modifiers of " + next + " changed: " + Modifier.toString(changed));
        }
    }

    private void added(Member member) {
        Member hidden = member.isVirtual() || member.isConstructor() || member.is(Opcodes.ACC_SYNTHETIC) ? null : world.real.inherited(name, member.key);
        boolean isAlone = member.is(Opcodes.ACC_PRIVATE) && subject.node.innerClasses.stream().noneMatch(it -> it.name.startsWith(Names.topLevel(name)));
        if (member.method != null && member.is(Opcodes.ACC_NATIVE)) {
            refuse("native " + member + " was added");
        } else if (member.method != null && (subject.node.access & Opcodes.ACC_ANNOTATION) != 0) {
            refuse("annotation element " + member.name + " was added");
        } else if (member.field != null && member.is(Opcodes.ACC_SYNTHETIC) && !member.is(Opcodes.ACC_STATIC)) {
            refuse("it now keeps " + (member.name.startsWith("this$") ? "its outer instance" : member.name) + ", which its live objects lack");
        } else if (hidden != null && hidden.reaches(name) && !isAlone) {
            refuse(member + " was added, and hides that of " + Names.dotted(hidden.owner.name));
        } else if (member.is(Opcodes.ACC_ABSTRACT)) {
            requireImplemented(member);
        }
    }

    /** A lambda, a proxy or a class that the edit has dropped cannot be given the method. */
    private void requireImplemented(Member method) {
        for (Class<?> heir : world.subtypes(subject.loaded)) {
            Class<?> written = heir;
            while (written.getSuperclass() != null && (written.getName().contains("$$") || Proxy.isProxyClass(written))) {
                written = written.getSuperclass();
            }
            Member found = Modifier.isAbstract(heir.getModifiers()) ? null : world.written.resolve(Names.path(written.getName()), method.key);
            if (!Modifier.isAbstract(heir.getModifiers()) && (found == null || found.is(Opcodes.ACC_ABSTRACT))) {
                String who = Proxy.isProxyClass(heir) ? "a proxy" : heir.isSynthetic() ? "a lambda" : heir.getName();
                refuse("abstract " + method + " was added, and " + who + " in this JVM lacks it");
            }
        }
    }

    private void removed(Member member) {
        Member inherited = member.isConstructor() || member.is(Opcodes.ACC_SYNTHETIC) ? null : world.written.inherited(name, member.key);
        boolean needsForwarding = inherited != null && inherited.reaches(name) && !inherited.is(Opcodes.ACC_ABSTRACT);
        if (WOVEN.matcher(member.name).matches()) {
            refuse(member + " was removed, which a weaver must have put in");
        } else if (needsForwarding && (member.field != null || member.is(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE | Opcodes.ACC_SYNCHRONIZED))) {
            refuse(member + " was removed, and would still hide that of " + Names.dotted(inherited.owner.name));
        }
    }

    /** The JVM dispatches by the methods and flags that classes really have, which must come to the same. */
    void checkInheritance() {
        List<String> related = new ArrayList<>(world.written.supertypes(name));
        related.retainAll(lowering.subjects.keySet());
        related.add(name);
        for (String level : related) {
            for (Member method : world.written.members(level).values()) {
                Member real = world.real.members(level).get(method.key);
                if (method.isVirtual() && real != null && ((real.access ^ method.access) & (VISIBILITY | Opcodes.ACC_FINAL)) != 0) {
                    requireNotOverridden(method, real);
                } else if (method.isVirtual() && real == null && !subject.hasShape() && world.written.resolve(name, method.key) == method) {
                    Member reached = world.real.resolve(name, method.key);
                    if (reached != null && Code.isInterface(reached.owner) && !lowering.yields(reached)) {
                        refuse("it takes " + method + " of " + Names.dotted(reached.owner.name) + " from " + Names.dotted(level) + ", which was loaded without it");
                    }
                }
            }
        }
    }

    private void requireNotOverridden(Member method, Member real) {
        String owner = method.owner.name;
        List<String> heirs = new ArrayList<>(world.requested.keySet());
        world.subtypes(world.loaded(owner)).forEach(heir -> heirs.add(Names.path(heir.getName())));
        for (String heir : heirs) {
            if ((real.is(Opcodes.ACC_FINAL) || !real.reaches(heir)) && world.written.supertypes(heir).contains(owner)
                    && world.written.members(heir).containsKey(method.key)) {
                lowering.refuse(owner, "the modifiers of " + method + " changed, and " + Names.dotted(heir) + " overrides it");
            }
        }
        Member implemented = world.real.inherited(owner, method.key);
        if (implemented != null && method.is(Opcodes.ACC_PUBLIC) && !real.is(Opcodes.ACC_PUBLIC) && Code.isInterface(implemented.owner)) {
            lowering.refuse(owner, "the modifiers of " + method + " changed, and it implements that of " + Names.dotted(implemented.owner.name));
        }
    }
}
