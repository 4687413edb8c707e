package dev.hotproof.compiler;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Takes the fast probes out of a class, and puts in those that are asked for. A probe is straight-line code that leaves
 * the stack as it found it, so no stack map frame changes:
 *
 * <pre>count; anewarray Object; (dup; index; load; box; aastore)*; number; invokestatic FastSite.hit</pre>
 */
final class ProbeWeaver {
    static final int CODE = 0x48500004;

    private static final String RUNTIME = "dev/hotproof/boot/FastSite";
    /** The array twice, an index, and a long. */
    private static final int STACK = 5;
    private static final String PRIMITIVES = "ZCBSIFJD";
    private static final String[] BOXES = {
        "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
    };

    private static final class Site {
        final String method;
        final int line;
        /** Which of the line's entries in the method's line table, from 0. */
        final int entry;
        /** How many instructions after that. */
        final int skip;
        final int number;
        /** Each is a slot after its type's first letter, or empty for null. */
        final List<String> inputs;

        Site(Wire wire) throws IOException {
            method = wire.readText();
            line = wire.readInt();
            entry = wire.readInt();
            skip = wire.readInt();
            number = wire.readInt();
            inputs = wire.readTexts();
        }
    }

    private ProbeWeaver() {}

    /** Answers with a problem and the bytes, of which one is empty. */
    static void answer(Wire wire) throws IOException {
        byte[] bytes = wire.readBytes();
        byte[] file = wire.readBytes();
        List<Site> sites = new ArrayList<>();
        for (int left = wire.readInt(); left > 0; left--) {
            sites.add(new Site(wire));
        }
        String problem = "";
        byte[] woven = {};
        try {
            woven = weave(bytes, file, sites);
        } catch (RuntimeException refused) {
            problem = refused.getMessage() == null ? refused.toString() : refused.getMessage();
        }
        wire.writeInt(CODE);
        wire.writeText(problem);
        wire.writeBytes(woven);
    }

    private static byte[] weave(byte[] bytes, byte[] file, List<Site> sites) {
        ClassReader reader = new ClassReader(bytes);
        ClassNode type = new ClassNode();
        reader.accept(type, 0);
        if (file.length > 0) {
            copyParameterNames(file, type);
        }
        type.methods.forEach(ProbeWeaver::removeProbes);
        // All places are found before any probe changes the code.
        List<Runnable> insertions = new ArrayList<>();
        for (Site site : sites) {
            MethodNode method = find(type, site.method);
            if (method == null) {
                throw new IllegalArgumentException("it has no method " + site.method);
            }
            AbstractInsnNode first = firstInstruction(method, site);
            insertions.add(() -> insert(method, first, site));
        }
        insertions.forEach(Runnable::run);
        ClassWriter writer = new ClassWriter(reader, 0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static MethodNode find(ClassNode type, String signature) {
        return type.methods.stream().filter(it -> signature.equals(it.name + it.desc)).findFirst().orElse(null);
    }

    /** Before Java 20, a class that the JVM rebuilds has lost them, and frameworks go by them. */
    private static void copyParameterNames(byte[] file, ClassNode type) {
        ClassNode original = new ClassNode();
        new ClassReader(file).accept(original, ClassReader.SKIP_CODE);
        for (MethodNode method : type.methods) {
            MethodNode source = find(original, method.name + method.desc);
            if (method.parameters == null && source != null) {
                method.parameters = source.parameters;
            }
        }
    }

    private static void removeProbes(MethodNode method) {
        InsnList code = method.instructions;
        boolean hadProbes = false;
        for (AbstractInsnNode last : code.toArray()) {
            if (last instanceof MethodInsnNode && ((MethodInsnNode) last).owner.equals(RUNTIME)) {
                while (last.getPrevious().getOpcode() != Opcodes.ANEWARRAY) {
                    code.remove(last.getPrevious());
                }
                code.remove(last.getPrevious());
                code.remove(last.getPrevious());
                code.remove(last);
                hadProbes = true;
            }
        }
        method.maxStack -= hadProbes ? STACK : 0;
    }

    private static void insert(MethodNode method, AbstractInsnNode first, Site site) {
        boolean hasThis = !method.name.equals("<init>") || isInitialised(method, first);
        InsnList probe = new InsnList();
        probe.add(push(site.inputs.size()));
        probe.add(new TypeInsnNode(Opcodes.ANEWARRAY, "java/lang/Object"));
        for (int index = 0; index < site.inputs.size(); index++) {
            String input = site.inputs.get(index);
            if (!input.isEmpty() && (hasThis || !input.equals("L0"))) {
                store(probe, index, input.charAt(0), Integer.parseInt(input.substring(1)));
            }
        }
        probe.add(push(site.number));
        probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, RUNTIME, "hit", "([Ljava/lang/Object;I)V", false));
        if (first.getOpcode() == Opcodes.NEW) {
            probe.add(relabel(method, first));
        }
        method.maxStack += hasProbe(method) ? 0 : STACK;
        method.instructions.insertBefore(first, probe);
    }

    private static boolean hasProbe(MethodNode method) {
        for (AbstractInsnNode node : method.instructions) {
            if (node instanceof MethodInsnNode && ((MethodInsnNode) node).owner.equals(RUNTIME)) {
                return true;
            }
        }
        return false;
    }

    private static void store(InsnList probe, int index, char letter, int slot) {
        int primitive = PRIMITIVES.indexOf(letter);
        probe.add(new InsnNode(Opcodes.DUP));
        probe.add(push(index));
        if (primitive < 0) {
            probe.add(new VarInsnNode(Opcodes.ALOAD, slot));
        } else {
            String box = "java/lang/" + BOXES[primitive];
            probe.add(new VarInsnNode(Type.getType(String.valueOf(letter)).getOpcode(Opcodes.ILOAD), slot));
            probe.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", "(" + letter + ")L" + box + ";", false));
        }
        probe.add(new InsnNode(Opcodes.AASTORE));
    }

    private static AbstractInsnNode push(int value) {
        return value <= Short.MAX_VALUE ? new IntInsnNode(Opcodes.SIPUSH, value) : new LdcInsnNode(value);
    }

    private static AbstractInsnNode firstInstruction(MethodNode method, Site site) {
        int entry = -1;
        int skipped = 0;
        boolean startsLine = false;
        for (AbstractInsnNode node : method.instructions) {
            startsLine |= node instanceof LineNumberNode && ((LineNumberNode) node).line == site.line;
            if (node.getOpcode() >= 0) {
                entry += startsLine ? 1 : 0;
                startsLine = false;
                if (entry == site.entry && skipped++ == site.skip) {
                    return node;
                }
            }
        }
        throw new IllegalArgumentException(method.name + " has no code on line " + site.line);
    }

    /** Whether a constructor has called its super or this by then. Until it has, it may not hand itself out. */
    private static boolean isInitialised(MethodNode constructor, AbstractInsnNode place) {
        int unbuilt = 1;
        for (AbstractInsnNode node = constructor.instructions.getFirst(); node != place; node = node.getNext()) {
            if (node.getOpcode() == Opcodes.NEW) {
                unbuilt++;
            } else if (node instanceof MethodInsnNode && ((MethodInsnNode) node).name.equals("<init>")
                    && --unbuilt == 0) {
                return true;
            }
        }
        return false;
    }

    /** A frame names an object under construction by the label of its {@code new}, which has to stay with that. */
    private static LabelNode relabel(MethodNode method, AbstractInsnNode allocation) {
        LabelNode fresh = new LabelNode();
        AbstractInsnNode old = allocation.getPrevious();
        for (; old != null && old.getOpcode() < 0; old = old.getPrevious()) {
            for (AbstractInsnNode node : method.instructions) {
                if (node instanceof FrameNode) {
                    replace(((FrameNode) node).local, old, fresh);
                    replace(((FrameNode) node).stack, old, fresh);
                }
            }
        }
        return fresh;
    }

    private static void replace(List<Object> types, Object old, Object fresh) {
        if (types != null) {
            Collections.replaceAll(types, old, fresh);
        }
    }
}
