package dev.hotproof.agent.structure;

import dev.hotproof.agent.bytes.Overlay;
import dev.hotproof.agent.jvm.Internals;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** One class on its way through a lowering: where each of its members goes, and the classes that come of it. */
final class Subject {
    private static final String VALUES = "dev/hotproof/boot/AddedField";

    final String name;
    /** Null while it is not loaded, and so takes any shape. */
    final Class<?> loaded;
    /** With its code, which the lowering changes in place. */
    final ClassNode node;
    final Lowered next = new Lowered();
    /** Its members as written that the JVM's class lacks, and the other way round. */
    final Map<String, Member> added = new LinkedHashMap<>();
    final Map<String, Member> removed = new LinkedHashMap<>();
    /** Its methods that must yield to an added override. */
    final Set<String> overridden = new HashSet<>();
    /** The removed methods that now call an inherited one. */
    final List<Member> forwarded = new ArrayList<>();
    /** The companion with this swap's new static fields, or null. */
    ClassNode statics;
    /** Whether every change to the static initialiser is about fields that come or go, and so takes effect. */
    boolean initialiserIsCovered;
    boolean isRewritten;

    private final World world;
    private final Lowered before;
    private final ClassNode shape;
    private final Map<String, Member> real;
    private final Map<String, ClassNode> companions = new LinkedHashMap<>();
    /** Those that the JVM does not have yet, and that can still take members. */
    private final List<ClassNode> fresh = new ArrayList<>();

    Subject(World world, String name, boolean takesAnyShape) {
        this.world = world;
        this.name = name;
        loaded = takesAnyShape ? null : world.loaded(name);
        boolean isRebuilt = loaded != null && !world.requested.containsKey(name) && !world.lowered.containsKey(name);
        next.written = isRebuilt ? Overlay.withParameterNames(loaded, world.next(name)) : world.next(name);
        node = Code.parse(next.written);
        before = world.lowered.get(name);
        shape = loaded == null || world.held(name) == null ? null : Code.parse(world.held(name));
        real = shape == null ? null : Member.all(shape);
        if (before != null) {
            next.homes.putAll(before.homes);
            next.counters.putAll(before.counters);
            next.earlier.putAll(before.earlier);
            next.failed = world.requested.containsKey(name) ? null : before.failed;
            before.parts.forEach((part, bytes) -> companions.put(part, part.equals(name) ? null : Code.parse(bytes)));
            companions.remove(name);
        }
        if (shape != null) {
            Map<String, Member> written = Member.all(node);
            // A field that comes back starts afresh, and so does one whose initialiser threw.
            next.homes.entrySet().removeIf(home -> !home.getKey().contains("(")
                    && (!written.containsKey(home.getKey()) || next.failed == null && home.getValue().equals(before.failed)));
            added.putAll(written);
            added.keySet().removeAll(real.keySet());
            removed.putAll(real);
            removed.keySet().removeAll(written.keySet());
            added.remove(Member.INITIALISER);
            removed.remove(Member.INITIALISER);
        }
    }

    boolean hasShape() {
        return shape != null;
    }

    boolean isInitialised() {
        return loaded != null && Internals.isInitialized(loaded);
    }

    /** The companion of a member, the empty text for an added abstract method, and null for one that is in place. */
    String homeOf(String key) {
        return added.containsKey(key) ? next.homes.get(key) : null;
    }

    /** Finds a place for each added member, and bodies for the removed ones. */
    void layOut() {
        if (shape == null) {
            return;
        }
        placeStaticFields();
        added.values().forEach(this::place);
        for (Member gone : removed.values()) {
            Member inherited = gone.method == null || gone.isConstructor() || gone.is(Opcodes.ACC_SYNTHETIC) && !gone.is(Opcodes.ACC_BRIDGE)
                    ? null : world.written.inherited(name, gone.key);
            if (inherited != null && inherited.reaches(name) && !inherited.is(Opcodes.ACC_ABSTRACT) && !gone.is(Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) {
                forwarded.add(gone);
            }
        }
    }

    /** Call once the counters are known. */
    void addForwarders() {
        for (Member gone : forwarded) {
            String source = world.written.inherited(name, gone.key).owner.name;
            String parent = node.superName.equals(source) || world.written.supertypes(node.superName).contains(source) ? node.superName
                    : node.interfaces.stream().filter(it -> it.equals(source) || world.written.supertypes(it).contains(source)).findFirst().orElse(source);
            node.methods.add(Bodies.forwarder(gone, parent, !parent.equals(node.superName), next.counters.get(gone.key)));
        }
    }

    /** Takes in a method that the lowering wrote. */
    void adopt(MethodNode method) {
        Member member = Member.of(node, method);
        if (node.methods.stream().noneMatch(other -> other.name.equals(method.name))) {
            node.methods.add(method);
            removed.remove(member.key);
            if (shape != null && !real.containsKey(member.key)) {
                added.put(member.key, member);
                place(member);
            }
        }
    }

    private void place(Member member) {
        if (member.is(Opcodes.ACC_ABSTRACT)) {
            next.homes.put(member.key, "");
        } else if (next.homes.getOrDefault(member.key, "").isEmpty()) {
            ClassNode companion = member.field != null ? roomFor(null) : roomFor(Bodies.nameInCompanion(member) + Bodies.descriptorInCompanion(member));
            next.homes.put(member.key, companion.name);
            if (member.field != null) {
                declareValues(companion, member);
            } else {
                companion.methods.add(new MethodNode(0, Bodies.nameInCompanion(member), Bodies.descriptorInCompanion(member), null, null));
            }
        }
    }

    /** An instance method and a static one may come out with the same descriptor. */
    private ClassNode roomFor(String method) {
        return fresh.stream().filter(it -> it != statics && it.methods.stream().noneMatch(other -> (other.name + other.desc).equals(method)))
                .findFirst().orElseGet(this::newCompanion);
    }

    private ClassNode newCompanion() {
        int number = 1;
        while (companions.containsKey(name + Names.COMPANION + number) || world.loaded(name + Names.COMPANION + number) != null) {
            number++;
        }
        ClassNode companion = new ClassNode();
        companion.visit(node.version, Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL | Opcodes.ACC_SUPER | Opcodes.ACC_SYNTHETIC,
                name + Names.COMPANION + number, null, Code.OBJECT, null);
        companion.visitSource(node.sourceFile, null);
        companions.put(companion.name, companion);
        fresh.add(companion);
        return companion;
    }

    /** The field of its own name only tells the debugger its type. */
    private static void declareValues(ClassNode companion, Member field) {
        int flags = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC;
        companion.fields.add(new FieldNode(flags | Opcodes.ACC_TRANSIENT, field.name, field.descriptor, field.field.signature, null));
        companion.fields.add(new FieldNode(flags | Opcodes.ACC_SYNTHETIC, field.name + Names.VALUES, "L" + VALUES + ";", null, null));
        MethodNode initialiser = companion.methods.stream().filter(it -> it.name.equals("<clinit>")).findAny().orElse(null);
        if (initialiser == null) {
            initialiser = new MethodNode(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
            initialiser.instructions.add(new InsnNode(Opcodes.RETURN));
            companion.methods.add(initialiser);
        }
        initialiser.instructions.insert(Code.of(new TypeInsnNode(Opcodes.NEW, VALUES), new InsnNode(Opcodes.DUP),
                new LdcInsnNode(Type.getType("[" + (field.descriptor.length() == 1 ? field.descriptor : "Ljava/lang/Object;"))),
                new MethodInsnNode(Opcodes.INVOKESPECIAL, VALUES, "<init>", "(Ljava/lang/Class;)V"),
                new FieldInsnNode(Opcodes.PUTSTATIC, companion.name, field.name + Names.VALUES, "L" + VALUES + ";")));
    }

    /** They get a companion of their own, whose initialiser has their part of the class's. Should it throw, nothing else is lost. */
    private void placeStaticFields() {
        if (!world.requested.containsKey(name)) {
            return;
        }
        List<Member> fields = added.values().stream().filter(it -> it.field != null && it.is(Opcodes.ACC_STATIC) && !next.homes.containsKey(it.key))
                .collect(Collectors.toList());
        Set<String> coming = fields.stream().map(it -> it.key).collect(Collectors.toSet());
        Map<String, Member> was = Member.all(Code.parse(world.current(name)));
        Map<String, Member> now = Member.all(node);
        Set<String> going = new HashSet<>(was.keySet());
        going.removeAll(now.keySet());
        going.removeIf(key -> was.get(key).field == null || !was.get(key).is(Opcodes.ACC_STATIC));
        going.addAll(coming);
        Member initialiser = now.get(Member.INITIALISER);
        MethodNode run = null;
        if (!isInitialised()) {
            run = initialiser == null || real.containsKey(Member.INITIALISER) ? null : Code.copy(initialiser.method);
            initialiserIsCovered = run != null;
        } else if (!going.isEmpty()) {
            Statements statements = new Statements(name, initialiser);
            initialiserIsCovered = statements.apartFrom(coming).equals(new Statements(name, was.get(Member.INITIALISER)).apartFrom(going));
            run = coming.isEmpty() ? null : statements.only(coming, !initialiserIsCovered);
        }
        if (run != null || !coming.isEmpty()) {
            statics = newCompanion();
            statics.methods.addAll(run == null ? new ArrayList<>() : Collections.singletonList(run));
            for (Member field : fields) {
                int flags = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | field.access & (Opcodes.ACC_VOLATILE | Opcodes.ACC_SYNTHETIC);
                statics.fields.add(new FieldNode(flags, field.name, field.descriptor, field.field.signature, field.field.value));
                next.homes.put(field.key, statics.name);
            }
        }
    }

    /** For a JVM that takes any shape, and would take a stored lambda's body away too. Says whether there was any. */
    boolean keepRemovedPrivateMethods() {
        Map<String, Member> written = Member.all(node);
        for (Member old : Member.all(Code.parse(world.held(name))).values()) {
            if (old.method != null && old.is(Opcodes.ACC_PRIVATE) && node.methods.stream().noneMatch(it -> (it.name + it.desc).equals(old.name + old.descriptor))) {
                node.methods.add(old.method);
            }
        }
        next.parts.put(name, Code.write(node));
        return before != null || Member.all(node).size() > written.size();
    }

    /** The methods that will run, each with whether it runs outside the class. */
    Map<MethodNode, Boolean> methods() {
        Map<MethodNode, Boolean> methods = new LinkedHashMap<>();
        for (MethodNode method : node.methods) {
            String key = Member.of(node, method).key;
            if (shape == null || real.containsKey(key) || added.containsKey(key)) {
                methods.put(method, added.containsKey(key));
            }
        }
        if (statics != null) {
            statics.methods.forEach(initialiser -> methods.put(initialiser, true));
        }
        return methods;
    }

    /** Fills {@code next.parts}, and says whether the JVM needs anything but the class as written. */
    boolean assemble() {
        boolean leavesNest = shape == null && node.nestHostClass != null && world.nestOf(name).equals(name) && world.loaded(node.nestHostClass) != null;
        boolean differs = isRewritten || before != null || leavesNest || !overridden.isEmpty() || shape != null && !fitsShape();
        if (node.outerMethod != null && world.loaded(node.outerClass) != null && world.real.members(node.outerClass).values().stream()
                .noneMatch(it -> it.name.equals(node.outerMethod) && it.descriptor.equals(node.outerMethodDesc))) {
            // Reflection throws an InternalError for an enclosing method that is not there.
            node.outerMethod = null;
            node.outerMethodDesc = null;
            differs = true;
        }
        if (!differs) {
            return false;
        }
        node.nestHostClass = leavesNest ? null : node.nestHostClass;
        if (shape != null) {
            takeShape();
        }
        node.methods.stream().filter(it -> overridden.contains(Member.of(node, it).key)).forEach(it -> Bodies.yieldToOverrides(name, it));
        next.parts.put(name, Code.write(node));
        companions.forEach((companion, type) -> next.parts.put(companion, Code.write(type)));
        if (world.requested.containsKey(name) && world.current(name) != null) {
            next.earlier.putAll(Numbered.methods(Code.parse(world.current(name))));
        }
        return true;
    }

    private boolean fitsShape() {
        Map<String, Member> written = world.written.members(name);
        return written.keySet().equals(real.keySet()) && written.values().stream().allMatch(it -> it.access == real.get(it.key).access)
                && fieldOrder(written.values()).equals(fieldOrder(real.values()))
                && new HashSet<>(Code.orEmpty(node.nestMembers)).equals(new HashSet<>(Code.orEmpty(shape.nestMembers)))
                && String.valueOf(node.nestHostClass).equals(String.valueOf(shape.nestHostClass));
    }

    private static List<String> fieldOrder(Collection<Member> members) {
        return members.stream().filter(it -> it.field != null).map(it -> it.key).collect(Collectors.toList());
    }

    /** A removed method keeps its body, for the frames and lambdas that still use it. */
    private void takeShape() {
        Map<String, Member> written = new HashMap<>(Member.all(node));
        for (Member moved : added.values()) {
            if (moved.method != null && !moved.is(Opcodes.ACC_ABSTRACT)) {
                Bodies.makeStatic(name, moved);
                companions.get(next.homes.get(moved.key)).methods
                        .replaceAll(old -> old.name.equals(moved.method.name) && old.desc.equals(moved.method.desc) ? moved.method : old);
            }
        }
        node.fields.clear();
        node.methods.clear();
        for (Member slot : real.values()) {
            Member member = written.getOrDefault(slot.key, slot);
            if (slot.field != null) {
                member.field.access = slot.access;
                node.fields.add(member.field);
                continue;
            }
            MethodNode method = member.method;
            if (member == slot && slot.key.equals(Member.INITIALISER)) {
                method = new MethodNode(slot.access, slot.name, slot.descriptor, null, null);
                method.instructions.add(new InsnNode(Opcodes.RETURN));
            } else if (member.is(Opcodes.ACC_SYNCHRONIZED) && !slot.is(Opcodes.ACC_SYNCHRONIZED)) {
                Bodies.lock(name, method);
            }
            method.access = slot.access;
            node.methods.add(method);
        }
        node.nestHostClass = shape.nestHostClass;
        node.nestMembers = shape.nestMembers;
        for (InnerClassNode inner : shape.innerClasses) {
            if (inner.outerName != null && node.innerClasses.stream().noneMatch(it -> it.name.equals(inner.name))) {
                node.innerClasses.add(inner);
            }
        }
    }
}
