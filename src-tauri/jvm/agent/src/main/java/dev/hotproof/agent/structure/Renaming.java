package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/**
 * Compilers number lambdas, accessors and anonymous classes by their order, so one that is added renames the rest. This
 * gives each the name that the JVM knows it by, and the new ones names that it has never had.
 */
final class Renaming {
    /** How far past the last known number an anonymous class is looked for. */
    private static final int LONGEST_GAP = 3;

    private final World world;
    private final Map<String, ClassNode> compiled = new TreeMap<>();
    private final Map<String, String> classes = new HashMap<>();
    /** By the compiled name of the class, a dot and that of the method. */
    private final Map<String, String> methods = new HashMap<>();

    /** The request must have whole nests. */
    Renaming(World world) {
        this.world = world;
        world.requested.forEach((name, bytes) -> compiled.put(name, Code.parse(bytes)));
    }

    /** Every class of each nest in which something is renamed, by its compiled name. */
    Map<String, byte[]> run() {
        Map<String, List<ClassNode>> siblings = new TreeMap<>();
        for (ClassNode type : compiled.values()) {
            Matcher numbered = Numbered.CLASS.matcher(type.name);
            if (numbered.matches() && (type.outerClass != null || (type.access & Opcodes.ACC_SYNTHETIC) != 0)) {
                siblings.computeIfAbsent(numbered.group(1), prefix -> new ArrayList<>()).add(type);
            }
        }
        // Sorted, so a class has its name before those inside it get theirs.
        siblings.forEach(this::nameClasses);
        compiled.values().forEach(this::nameMethods);

        Set<String> nests = new HashSet<>();
        classes.forEach((from, to) -> nests.add(from.equals(to) ? null : Names.topLevel(from)));
        methods.keySet().forEach(method -> nests.add(Names.topLevel(method.substring(0, method.indexOf('.')))));
        Map<String, byte[]> renamed = new LinkedHashMap<>();
        for (ClassNode type : compiled.values()) {
            if (nests.contains(Names.topLevel(type.name))) {
                ClassWriter writer = new ClassWriter(0);
                type.accept(new ClassRemapper(writer, new Mapping()));
                renamed.put(type.name, writer.toByteArray());
            }
        }
        return renamed;
    }

    String nameOf(String name) {
        int nested = name.lastIndexOf('$');
        return classes.containsKey(name) ? classes.get(name) : nested <= 0 ? name : nameOf(name.substring(0, nested)) + name.substring(nested);
    }

    private void nameClasses(String compiledPrefix, List<ClassNode> types) {
        types.sort(Comparator.comparingInt((ClassNode type) -> type.name.length()).thenComparing(type -> type.name));
        String prefix = nameOf(compiledPrefix);
        String around = types.get(0).outerClass == null ? Names.topLevel(compiledPrefix) : types.get(0).outerClass;
        byte[] before = world.current(nameOf(around));
        ClassNode parent = before == null ? null : Code.parse(before);
        Set<String> endings = new HashSet<>();
        types.forEach(type -> endings.add(ending(type.name)));
        List<ClassNode> known = new ArrayList<>();
        Set<String> listed = new HashSet<>();
        if (parent != null) {
            parent.innerClasses.forEach(inner -> listed.add(inner.name));
        }
        for (String ending : endings) {
            for (int number = 1, gap = 0; gap < LONGEST_GAP; number++) {
                byte[] bytes = world.current(prefix + number + ending);
                gap = bytes == null ? gap + 1 : 0;
                if (bytes != null) {
                    known.add(Code.parse(bytes));
                }
            }
        }

        List<Likeness> live = new ArrayList<>();
        List<Likeness> next = new ArrayList<>();
        // One that an earlier edit dropped is never taken up again, so that its code counts as new.
        known.stream().filter(type -> listed.contains(type.name)).forEach(type -> live.add(Numbered.ofClass(type, parent)));
        for (ClassNode type : types) {
            Set<String> entries = Numbered.switchEntries(type);
            ClassNode table = entries.isEmpty() ? null : known.stream()
                    .filter(old -> Numbered.switchEntries(old).containsAll(entries))
                    .max(Comparator.comparing(old -> listed.contains(old.name))).orElse(null);
            if (table == null) {
                next.add(Numbered.ofClass(type, compiled.get(around)));
            } else {
                classes.put(type.name, table.name);
            }
        }
        classes.putAll(Likeness.match(live, new ArrayList<>(), next));
        for (ClassNode type : types) {
            if (!classes.containsKey(type.name)) {
                classes.put(type.name, unused(number -> prefix + number + ending(type.name),
                        name -> classes.containsValue(name) || world.current(name) != null));
            }
        }
    }

    private static String ending(String name) {
        return Numbered.CLASS.matcher(name).replaceFirst("$3");
    }

    private static String unused(IntFunction<String> naming, Predicate<String> isTaken) {
        int number = 1;
        while (isTaken.test(naming.apply(number))) {
            number++;
        }
        return naming.apply(number);
    }

    private void nameMethods(ClassNode type) {
        Map<String, Likeness> next = Numbered.methods(type);
        String name = nameOf(type.name);
        byte[] before = next.isEmpty() ? null : world.current(name);
        if (before == null) {
            return;
        }
        ClassNode old = Code.parse(before);
        Map<String, Likeness> live = Numbered.methods(old);
        Lowered lowered = world.lowered.get(name);
        Map<String, Likeness> gone = new TreeMap<>(lowered == null ? new HashMap<>() : lowered.earlier);
        gone.keySet().removeAll(live.keySet());
        // A serialisable lambda is found by its name, which the compiler derives from its place.
        next.keySet().removeIf(lambda -> lambda.matches(".*\\$\\p{XDigit}{6,8}\\$\\d+"));
        Map<String, String> names = Likeness.match(new ArrayList<>(live.values()), new ArrayList<>(gone.values()), new ArrayList<>(next.values()));

        Set<String> taken = new HashSet<>(gone.keySet());
        old.methods.forEach(method -> taken.add(method.name));
        Code.outline(world.held(name)).methods.forEach(method -> taken.add(method.name));
        for (String own : next.keySet()) {
            String chosen = names.containsKey(own) ? names.get(own)
                    : !taken.contains(own) ? own : unused(number -> Numbered.stem(own) + number, taken::contains);
            taken.add(chosen);
            if (!chosen.equals(own)) {
                methods.put(type.name + "." + own, chosen);
            }
        }
    }

    private final class Mapping extends Remapper {
        Mapping() {
            super(Opcodes.ASM9);
        }

        @Override
        public String map(String name) {
            return nameOf(name);
        }

        @Override
        public String mapMethodName(String owner, String name, String descriptor) {
            return methods.getOrDefault(owner + "." + name, name);
        }
    }
}
