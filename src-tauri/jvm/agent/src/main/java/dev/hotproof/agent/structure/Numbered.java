package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Describes what a compiler numbers in a class: lambdas, accessors, and anonymous and local classes. */
final class Numbered {
    /** The part before the number, the number, and a local class's own name. */
    static final Pattern CLASS = Pattern.compile("(.*\\$)(\\d+)([^$]*)");
    private static final Pattern METHOD = Pattern.compile("(.*lambda\\$(?:.*\\$)?|access\\$)\\d+");
    private static final Pattern NUMBER = Pattern.compile("\\$\\d+");
    private static final String SWITCH_TABLE = "$SwitchMap$";

    private Numbered() {}

    static String stem(String name) {
        Matcher numbered = METHOD.matcher(name);
        return numbered.matches() ? numbered.group(1) : null;
    }

    static boolean isLambda(String name) {
        return stem(name) != null && !name.startsWith("access$");
    }

    /** By name, in the order of the code that makes them. */
    static Map<String, Likeness> methods(ClassNode type) {
        Map<String, Likeness> found = new LinkedHashMap<>();
        // The JVM shows methods in an order of its own.
        List<MethodNode> methods = new ArrayList<>(type.methods);
        methods.sort(Comparator.comparing(method -> method.name + method.desc));
        for (MethodNode method : methods) {
            if (method.name.startsWith("access$") && stem(method.name) != null && (method.access & Opcodes.ACC_SYNTHETIC) != 0) {
                Likeness accessor = describe(type, method, "");
                accessor.isRigid = true;
                found.put(method.name, accessor);
            } else if (!isLambda(method.name) && !method.name.equals("$deserializeLambda$")) {
                addLambdas(type, method, method.name + method.desc, found);
            }
        }
        return found;
    }

    private static void addLambdas(ClassNode type, MethodNode maker, String root, Map<String, Likeness> found) {
        List<AbstractInsnNode> code = Code.compiled(maker.instructions);
        for (int at = 0; at < code.size(); at++) {
            MethodNode body = lambda(type, Code.lambdaBody(code.get(at)));
            if (body == null || found.containsKey(body.name)) {
                continue;
            }
            InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) code.get(at);
            Likeness lambda = describe(type, body, site.name + site.desc);
            lambda.maker = root;
            lambda.taker = taker(code, at + 1);
            int captures = Type.getArgumentsAndReturnSizes(site.desc) >> 2;
            Code.orEmpty(body.localVariables).stream().filter(local -> local.index < captures - 1)
                    .sorted(Comparator.comparingInt(local -> local.index)).forEach(local -> lambda.captured.add(local.name));
            found.put(body.name, lambda);
            addLambdas(type, body, root, found);
        }
    }

    private static MethodNode lambda(ClassNode type, Handle body) {
        return body == null || !body.getOwner().equals(type.name) || !isLambda(body.getName()) ? null
                : type.methods.stream().filter(it -> it.name.equals(body.getName()) && it.desc.equals(body.getDesc())).findAny().orElse(null);
    }

    private static Likeness describe(ClassNode type, MethodNode method, String site) {
        Likeness likeness = new Likeness(method.name);
        likeness.kind = plain(stem(method.name) + method.desc + (method.access & Opcodes.ACC_STATIC) + site);
        likeness.body.addAll(body(type, method, new HashSet<>()));
        return likeness;
    }

    /** The next store into a field, call or return, which nearly always is what becomes of a new object. */
    static String taker(List<AbstractInsnNode> code, int from) {
        for (AbstractInsnNode next : code.subList(from, code.size())) {
            int opcode = next.getOpcode();
            if (opcode == Opcodes.ASTORE || opcode == Opcodes.ARETURN || opcode == Opcodes.AASTORE) {
                return String.valueOf(opcode);
            } else if (opcode == Opcodes.PUTFIELD || opcode == Opcodes.PUTSTATIC || next instanceof MethodInsnNode) {
                return Code.text(next, Numbered::plain);
            }
        }
        return "";
    }

    private static List<String> body(ClassNode type, MethodNode method, Set<MethodNode> around) {
        List<String> body = new ArrayList<>();
        if (around.add(method)) {
            for (AbstractInsnNode instruction : Code.compiled(method.instructions)) {
                body.add(Code.text(instruction, Numbered::plain));
                MethodNode inner = lambda(type, Code.lambdaBody(instruction));
                body.addAll(inner == null ? new ArrayList<>() : body(type, inner, around));
            }
        }
        return body;
    }

    private static String plain(Object operand) {
        return NUMBER.matcher(operand.toString()).replaceAll("\\$");
    }

    /** {@code parent} is the class that it stands in, or null when that is unknown. */
    static Likeness ofClass(ClassNode type, ClassNode parent) {
        Likeness likeness = new Likeness(type.name);
        List<String> fixed = new ArrayList<>(type.interfaces);
        for (FieldNode field : type.fields) {
            if ((field.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_STATIC)) == Opcodes.ACC_SYNTHETIC) {
                fixed.add(field.name + field.desc);
            }
        }
        List<MethodNode> methods = new ArrayList<>(type.methods);
        methods.sort(Comparator.comparing(method -> method.name + method.desc));
        for (MethodNode method : methods) {
            // An override that the class lacked could not be given to it, so it then counts as another class.
            if (method.name.equals("<init>") || method.name.matches("toString|equals|hashCode")) {
                fixed.add(method.name + method.desc);
            }
            if (stem(method.name) == null) {
                likeness.body.add(plain(method.name + method.desc));
                likeness.body.addAll(body(type, method, new HashSet<>()));
            }
        }
        likeness.isRigid = (type.access & Opcodes.ACC_SYNTHETIC) != 0;
        if (parent != null) {
            findMaker(likeness, parent);
        }
        likeness.kind = plain(type.name + " " + (type.access & 0xffff) + type.superName + fixed + likeness.maker.replaceFirst("\\(.*", ""));
        return likeness;
    }

    /** The JVM shows a class without its enclosing method. */
    private static void findMaker(Likeness made, ClassNode parent) {
        List<MethodNode> methods = new ArrayList<>(parent.methods);
        methods.sort(Comparator.comparing(method -> plain(method.name + method.desc)));
        for (MethodNode method : methods) {
            List<AbstractInsnNode> code = Code.compiled(method.instructions);
            for (int at = 0; at < code.size(); at++) {
                if (code.get(at).getOpcode() == Opcodes.INVOKESPECIAL && ((MethodInsnNode) code.get(at)).owner.equals(made.name)) {
                    made.maker = plain(method.name + method.desc);
                    made.taker = taker(code, at + 1);
                    return;
                }
            }
        }
    }

    /** For javac's helper class for switches on enums: each constant with its number. Empty for any other class. */
    static Set<String> switchEntries(ClassNode type) {
        List<AbstractInsnNode> code = type.methods.stream().filter(method -> method.name.equals("<clinit>"))
                .flatMap(method -> Code.compiled(method.instructions).stream()).collect(Collectors.toList());
        Set<String> entries = new HashSet<>();
        for (int at = 0; at + 3 < code.size(); at++) {
            if (code.get(at).getOpcode() == Opcodes.GETSTATIC && ((FieldInsnNode) code.get(at)).name.startsWith(SWITCH_TABLE)) {
                entries.add(Code.text(code.get(at + 1), String::valueOf) + Code.text(code.get(at + 3), String::valueOf));
            }
        }
        return entries;
    }
}
