package dev.hotproof.agent.capture;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.boot.Capture;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Hooks the one method of each logging library that a record reaches once it has passed its level and filter. */
public final class LogHooks extends Hooks {
    private static final String LOGBACK = "ch/qos/logback/classic/Logger";
    private static final String JUL = "java/util/logging/Logger";

    List<String> sources() {
        List<String> sources = new ArrayList<>();
        if (seesLogback()) {
            sources.add("logback");
        }
        // It is part of the JDK, and gets its hook whenever the application first uses it.
        if (problem() == null || hooked().contains(JUL.replace('/', '.'))) {
            sources.add("java.util.logging");
        }
        return sources;
    }

    boolean seesLogback() {
        return hooked().contains(LOGBACK.replace('/', '.'));
    }

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return mayHook(loaded.getName().replace('.', '/'), null);
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return path.equals(LOGBACK) || path.equals(JUL);
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        for (MethodNode method : type.methods) {
            if (method.name.equals("callAppenders")) {
                // Afterwards, so that the appenders format the message as they always do, and it is not done twice.
                Advice.onReturn(method, () -> new Advice().argument(method, 0).call(Capture.class, "logback"));
                return true;
            } else if (method.name.equals("log") && method.desc.equals("(Ljava/util/logging/LogRecord;)V")) {
                Advice.before(method, startOfHandlers(method), new Advice().self().argument(method, 0).call(Capture.class, "jul"));
                return true;
            }
        }
        if (mayHook(type.name, null)) {
            throw new IllegalStateException("this version is not supported");
        }
        return false;
    }

    /** After its checks, {@code log} starts to walk up the loggers with {@code Logger logger = this}. */
    private static AbstractInsnNode startOfHandlers(MethodNode log) {
        for (AbstractInsnNode node : log.instructions) {
            if (node.getOpcode() == Opcodes.ALOAD && ((VarInsnNode) node).var == 0 && node.getNext().getOpcode() == Opcodes.ASTORE) {
                return node;
            }
        }
        throw new IllegalStateException("this JDK is not supported");
    }
}
