package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** A static initialiser, cut wherever no value, local, jump or handler crosses, so that a part can run by itself. */
final class Statements {
    private final String owner;
    private final MethodNode method;
    private final List<AbstractInsnNode> code = new ArrayList<>();
    /** For each node, the index of the instruction that it is or stands before. */
    private final Map<AbstractInsnNode, Integer> places = new HashMap<>();
    private final List<List<AbstractInsnNode>> statements = new ArrayList<>();

    /** {@code initialiser} is null for a class that has none. */
    Statements(String owner, Member initialiser) {
        this.owner = owner;
        method = initialiser == null ? new MethodNode(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null) : Code.copy(initialiser.method);
        for (AbstractInsnNode node : method.instructions) {
            places.put(node, code.size());
            if (node.getOpcode() >= 0) {
                code.add(node);
            }
        }
        BitSet joined = joints();
        for (int at = 0; at < code.size(); at++) {
            if (at == 0 || !joined.get(at)) {
                statements.add(new ArrayList<>());
            }
            statements.get(statements.size() - 1).add(code.get(at));
        }
        statements.removeIf(statement -> Code.compiled(statement).stream().allMatch(Code::isReturn));
    }

    /** The instructions that belong with the one before them. */
    private BitSet joints() {
        BitSet joined = new BitSet();
        Map<Integer, Integer> stores = new HashMap<>();
        AnalyzerAdapter types = new AnalyzerAdapter(owner, Opcodes.ACC_STATIC, "<clinit>", "()V", null);
        for (AbstractInsnNode node : method.instructions) {
            int at = places.get(node);
            int opcode = node.getOpcode();
            if (opcode >= 0 && (types.stack == null || !types.stack.isEmpty())) {
                joined.set(at);
            }
            node.accept(types);
            for (LabelNode target : Code.targets(node)) {
                join(joined, Math.min(at, places.get(target)), places.get(target) > at ? places.get(target) - 1 : at);
            }
            if (opcode >= Opcodes.ISTORE && opcode <= Opcodes.ASTORE) {
                stores.put(((VarInsnNode) node).var, at);
            } else if (node instanceof VarInsnNode || node instanceof IincInsnNode) {
                join(joined, stores.getOrDefault(node instanceof VarInsnNode ? ((VarInsnNode) node).var : ((IincInsnNode) node).var, 0), at);
            } else if (node instanceof FrameNode && !((FrameNode) node).local.isEmpty()) {
                join(joined, stores.getOrDefault(0, 0), at);
            }
        }
        method.tryCatchBlocks.forEach(block -> join(joined, places.get(block.start), places.get(block.handler)));
        return joined;
    }

    private static void join(BitSet joined, int first, int last) {
        joined.set(first + 1, Math.max(first, last) + 1);
    }

    /** Whether a statement uses one of these static fields, and sets no other of the class. */
    private Predicate<List<AbstractInsnNode>> about(Set<String> fields) {
        return statement -> statement.stream().anyMatch(node -> fields.contains(ownField(node)))
                && statement.stream().allMatch(node -> node.getOpcode() != Opcodes.PUTSTATIC || fields.contains(ownField(node)));
    }

    private String ownField(AbstractInsnNode node) {
        FieldInsnNode field = node.getOpcode() == Opcodes.GETSTATIC || node.getOpcode() == Opcodes.PUTSTATIC ? (FieldInsnNode) node : null;
        return field != null && field.owner.equals(owner) ? Member.key(field.name, field.desc, true) : "";
    }

    /** As text, without the statements about these fields. */
    List<String> apartFrom(Set<String> fields) {
        List<String> text = new ArrayList<>();
        statements.stream().filter(about(fields).negate()).forEach(statement -> {
            List<AbstractInsnNode> compiled = Code.compiled(statement);
            for (AbstractInsnNode node : compiled) {
                StringBuilder line = new StringBuilder(Code.text(node, String::valueOf));
                Code.targets(node).forEach(target -> line.append(' ').append(
                        compiled.stream().filter(other -> places.get(other) < places.get(target)).count()));
                text.add(line.toString());
            }
        });
        return text;
    }

    /**
     * The initialiser with only the statements about these fields. Where others have changed too, one that has run
     * already may be among them, so {@code onlyAssignments} keeps to the fields' own initialisers. Call it once.
     */
    MethodNode only(Set<String> fields, boolean onlyAssignments) {
        Predicate<List<AbstractInsnNode>> assigns = statement -> statement.get(statement.size() - 1).getOpcode() == Opcodes.PUTSTATIC
                && statement.stream().noneMatch(node -> node instanceof VarInsnNode);
        BitSet kept = new BitSet();
        statements.stream().filter(onlyAssignments ? about(fields).and(assigns) : about(fields))
                .forEach(statement -> statement.forEach(node -> kept.set(places.get(node))));
        method.tryCatchBlocks.removeIf((TryCatchBlockNode block) -> !kept.get(places.get(block.start)));
        method.localVariables = null;
        FrameNode open = null;
        for (AbstractInsnNode node : method.instructions.toArray()) {
            int at = places.get(node);
            boolean stays = kept.get(at) || node instanceof LabelNode || node instanceof FrameNode && at > 0 && kept.get(at - 1);
            if (!stays) {
                method.instructions.remove(node);
            } else if (node instanceof FrameNode) {
                // The end of one statement and the start of the next are now one place.
                if (open != null) {
                    method.instructions.remove(open);
                }
                open = (FrameNode) node;
            } else if (!(node instanceof LabelNode || node instanceof LineNumberNode)) {
                open = null;
            }
        }
        if (code.isEmpty() || !kept.get(code.size() - 1)) {
            method.instructions.add(new InsnNode(Opcodes.RETURN));
        }
        return method;
    }
}
