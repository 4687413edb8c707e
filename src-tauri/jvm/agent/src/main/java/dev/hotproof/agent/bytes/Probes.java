package dev.hotproof.agent.bytes;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Inserts a swap's counters into one class, in exactly the sequences that the protocol lists. */
final class Probes {
    private static final String COUNTERS = "dev/hotproof/boot/Counters";
    private static final int EXTRA_STACK = 4;
    /** Past this size a jump may no longer fit, and ASM would rewrite it into other instructions. */
    private static final int LONGEST_JUMP = Short.MAX_VALUE;

    final List<Integer> counters = new ArrayList<>();

    private final ClassReader original;
    private final Map<String, List<JsonObject>> byMethod = new LinkedHashMap<>();
    private final List<String> tooLarge = new ArrayList<>();
    private final List<String> methodNames = new ArrayList<>();

    Probes(byte[] bytes, List<JsonObject> methods) {
        original = new ClassReader(bytes);
        for (JsonObject method : methods) {
            String name = Json.text(method, "name");
            for (JsonObject probe : Json.objects(method, "probes")) {
                byMethod.computeIfAbsent(name + Json.text(method, "descriptor"), key -> new ArrayList<>()).add(probe);
                counters.add(Json.number(probe, "counter"));
            }
        }
        parse(original).methods.forEach(method -> methodNames.add(method.name));
    }

    /** Why some method went without its counters, or null. */
    String uncounted() {
        return tooLarge.isEmpty() ? null : "Counters would make this too large for the JVM: " + String.join(", ", tooLarge);
    }

    boolean isOverloaded(String methodName) {
        return methodNames.indexOf(methodName) != methodNames.lastIndexOf(methodName);
    }

    byte[] insert() {
        while (true) {
            ClassNode type = parse(original);
            byMethod.forEach((method, probes) -> insert(find(type, method), probes));
            List<String> oversized = new ArrayList<>();
            try {
                ClassWriter writer = new ClassWriter(original, 0);
                type.accept(writer);
                byte[] bytes = writer.toByteArray();
                if (bytes.length > LONGEST_JUMP) {
                    oversized.addAll(rewritten(type, parse(new ClassReader(bytes))));
                }
                if (oversized.isEmpty()) {
                    return bytes;
                }
            } catch (MethodTooLargeException large) {
                oversized.add(large.getMethodName() + large.getDescriptor());
            } catch (ClassTooLargeException large) {
                oversized.addAll(byMethod.keySet());
            }
            if (!byMethod.keySet().removeAll(oversized)) {
                throw refusal("it is too large, even without counters");
            }
            tooLarge.addAll(oversized);
        }
    }

    private List<String> rewritten(ClassNode intended, ClassNode written) {
        List<String> methods = new ArrayList<>();
        for (String method : byMethod.keySet()) {
            if (instructions(find(intended, method)).size() != instructions(find(written, method)).size()) {
                methods.add(method);
            }
        }
        return methods;
    }

    private void insert(MethodNode method, List<JsonObject> probes) {
        List<AbstractInsnNode> instructions = instructions(method);
        for (JsonObject probe : probes) {
            String when = Json.text(probe, "when");
            int counter = Json.number(probe, "counter");
            int index = when.equals("ENTRY") ? 0 : Json.number(probe, "index");
            if (index < 0 || index >= instructions.size()) {
                throw refusal(method.name + " has no instruction " + index);
            }
            AbstractInsnNode at = instructions.get(index);
            if (when.equals("ENTRY")) {
                method.instructions.insert(call(Opcodes.NOP, "hit", "(I)V", counter));
            } else if (when.equals("AFTER") || when.equals("BEFORE") && at.getOpcode() == Opcodes.NEW) {
                // Stack map frames name an uninitialised object by the offset of its `new`, which must keep its label.
                method.instructions.insert(at, call(Opcodes.NOP, "hit", "(I)V", counter));
            } else {
                method.instructions.insertBefore(at, before(at.getOpcode(), when, probe, counter));
            }
        }
        method.maxStack += EXTRA_STACK;
    }

    private InsnList before(int opcode, String when, JsonObject probe, int counter) {
        boolean isSwitch = opcode == Opcodes.TABLESWITCH || opcode == Opcodes.LOOKUPSWITCH;
        if (when.equals("BEFORE")) {
            return call(Opcodes.NOP, "hit", "(I)V", counter);
        } else if (when.equals("CASE") && isSwitch) {
            return call(Opcodes.DUP, "ifCase", "(III)V", Json.number(probe, "key"), counter);
        } else if (when.equals("DEFAULT") && isSwitch) {
            String keys = String.join(",", Json.list(probe, "keys", JsonElement::getAsString));
            return call(Opcodes.DUP, "ifDefault", "(ILjava/lang/String;I)V", keys, counter);
        } else if (when.equals("TAKEN")) {
            if (opcode >= Opcodes.IFEQ && opcode <= Opcodes.IFLE) {
                return call(Opcodes.DUP, "ifInt", "(III)V", opcode, counter);
            } else if (opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ICMPLE) {
                return call(Opcodes.DUP2, "ifInts", "(IIII)V", opcode, counter);
            } else if (opcode == Opcodes.IFNULL || opcode == Opcodes.IFNONNULL) {
                return call(Opcodes.DUP, "ifRef", "(Ljava/lang/Object;II)V", opcode, counter);
            } else if (opcode == Opcodes.IF_ACMPEQ || opcode == Opcodes.IF_ACMPNE) {
                return call(Opcodes.DUP2, "ifRefs", "(Ljava/lang/Object;Ljava/lang/Object;II)V", opcode, counter);
            }
        }
        throw refusal("a " + when + " probe does not fit an instruction with opcode " + opcode);
    }

    private static InsnList call(int duplicate, String method, String descriptor, Object... constants) {
        InsnList code = new InsnList();
        if (duplicate != Opcodes.NOP) {
            code.add(new InsnNode(duplicate));
        }
        for (Object constant : constants) {
            code.add(push(constant));
        }
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, COUNTERS, method, descriptor, false));
        return code;
    }

    /** The JVM keeps each constant that a class has ever had, and cannot reuse the memory of its smaller pools. */
    private static AbstractInsnNode push(Object constant) {
        boolean isShort = constant instanceof Integer && (Integer) constant == ((Integer) constant).shortValue();
        return isShort ? new IntInsnNode(Opcodes.SIPUSH, (Integer) constant) : new LdcInsnNode(constant);
    }

    private static List<AbstractInsnNode> instructions(MethodNode method) {
        List<AbstractInsnNode> real = new ArrayList<>();
        for (AbstractInsnNode node : method.instructions) {
            if (node.getOpcode() >= 0) {
                real.add(node);
            }
        }
        return real;
    }

    private MethodNode find(ClassNode type, String signature) {
        return type.methods.stream()
                .filter(method -> signature.equals(method.name + method.desc))
                .findFirst()
                .orElseThrow(() -> refusal("it has no method " + signature));
    }

    private static ClassNode parse(ClassReader reader) {
        ClassNode type = new ClassNode();
        reader.accept(type, 0);
        return type;
    }

    private Refusal refusal(String reason) {
        return new Refusal(Refusal.Code.HOTSWAP_FAILED,
                "Counters cannot be placed in " + original.getClassName().replace('/', '.') + ": " + reason + ".");
    }
}
