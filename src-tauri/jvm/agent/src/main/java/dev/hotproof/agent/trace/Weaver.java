package dev.hotproof.agent.trace;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.bytes.Overlay;
import dev.hotproof.agent.structure.Names;
import dev.hotproof.boot.Tracer;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Puts the calls of {@link Tracer} into methods. The backend knows their shapes, which docs/agent-protocol.md gives. */
final class Weaver extends Overlay {
    /** The method of a MyBatis proxy's handler, whose second parameter is the mapper's method. */
    static final String MAPPER_METHOD = "invoke(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;";
    static final String MAPPER = "(mapper)";

    private static final String TRACER = Type.getInternalName(Tracer.class);
    private static final String OBJECT = "Ljava/lang/Object;";

    private final Map<String, Set<String>> methods;
    private final Set<String> mapperProxies;

    /** {@code methods} are names with descriptors, by class. */
    Weaver(ClassBytes classes, Map<String, Set<String>> methods, Set<String> mapperProxies) {
        super(classes, methods.keySet());
        this.methods = methods;
        this.mapperProxies = mapperProxies;
    }

    @Override
    protected void add(ClassNode type) {
        String className = type.name.replace('/', '.');
        boolean isMapper = mapperProxies.contains(className);
        for (MethodNode method : type.methods) {
            if (method.instructions.size() > 0 && methods.getOrDefault(className, Collections.emptySet()).contains(method.name + method.desc)) {
                String name = isMapper ? MAPPER : Names.written(className) + "." + method.name;
                InsnList failing = call(new LdcInsnNode(name), "fail", OBJECT + OBJECT);
                failing.insert(new InsnNode(Opcodes.DUP));
                Advice.onReturn(method, () -> call(new LdcInsnNode(name), "exit", OBJECT));
                Advice.onThrow(type, method, failing);
                Advice.onEntry(method, call(isMapper ? new VarInsnNode(Opcodes.ALOAD, 2) : new LdcInsnNode(name), "enter", OBJECT));
            }
        }
    }

    private static InsnList call(AbstractInsnNode argument, String hook, String parameters) {
        InsnList code = new InsnList();
        code.add(argument);
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, TRACER, hook, "(" + parameters + ")V", false));
        return code;
    }

    @Override
    protected void strip(ClassNode type) {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode node : method.instructions.toArray()) {
                if (!(node instanceof MethodInsnNode) || !((MethodInsnNode) node).owner.equals(TRACER)) {
                    continue;
                }
                if (((MethodInsnNode) node).name.equals("fail")) {
                    stripHandler(method, node);
                } else {
                    method.instructions.remove(node.getPrevious());
                    method.instructions.remove(node);
                }
            }
        }
    }

    /** The handler is the method's last code. Its labels stay, since the ranges of variables end there. */
    private static void stripHandler(MethodNode method, AbstractInsnNode call) {
        AbstractInsnNode start = call;
        while (!(start instanceof LabelNode)) {
            start = start.getPrevious();
        }
        AbstractInsnNode handler = start;
        method.tryCatchBlocks.removeIf(block -> block.handler == handler);
        for (AbstractInsnNode node = handler.getNext(), next; node != null; node = next) {
            next = node.getNext();
            if (!(node instanceof LabelNode)) {
                method.instructions.remove(node);
            }
        }
    }
}
