package dev.hotproof.agent.capture;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.boot.Capture;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Hooks the method of each logging library that a record reaches once it has passed its level, the standard streams,
 * and the appenders, which may print on a thread of their own.
 */
public final class LogHooks extends Hooks {
    private static final String LOGBACK = "ch/qos/logback/classic/Logger";
    private static final String LOG4J = "org/apache/logging/log4j/core/Logger";
    private static final String JUL = "java/util/logging/Logger";
    private static final String PRINT_STREAM = "java/io/PrintStream";
    private static final String LEVEL = "Lorg/apache/logging/log4j/Level;";
    private static final int NONE = Integer.MAX_VALUE;

    private enum Place { LOGBACK, LOG4J, JUL, APPENDER, TEXT, LINE, BYTE, BYTES, TRACE }

    /** By class, then by the start of a method's name and descriptor. */
    private final Map<String, Map<String, Place>> places = new HashMap<>();

    LogHooks() {
        add(LOGBACK, Place.LOGBACK, "callAppenders(");
        add("ch/qos/logback/core/UnsynchronizedAppenderBase", Place.APPENDER, "doAppend(");
        add("ch/qos/logback/core/AppenderBase", Place.APPENDER, "doAppend(");
        for (String logger : Arrays.asList(LOG4J, "org/apache/logging/log4j/core/async/AsyncLogger")) {
            add(logger, Place.LOG4J, "logMessage(Ljava/lang/String;" + LEVEL, "log(" + LEVEL);
        }
        add("org/apache/logging/log4j/core/config/AppenderControl", Place.APPENDER, "callAppender(");
        add(JUL, Place.JUL, "log(Ljava/util/logging/LogRecord;)");
        add("java/util/logging/StreamHandler", Place.APPENDER, "publish(", "flush(", "close(");
        add("java/lang/Throwable", Place.TRACE, "printStackTrace(Ljava/io/PrintStream;)");
        // Every print and println of a PrintStream ends in one of these.
        add(PRINT_STREAM, Place.TEXT, "write(Ljava/lang/String;)", "write([C)");
        add(PRINT_STREAM, Place.LINE, "writeln(", "newLine(");
        // Surefire's stream overrides the public methods, and never reaches those.
        String surefire = "org/apache/maven/surefire/api/report/ConsoleOutputCapture$ForwardingPrintStream";
        add(surefire, Place.TEXT, "print(Ljava/lang/String;)");
        add(surefire, Place.LINE, "println(Ljava/lang/String;)", "println()");
        for (String stream : Arrays.asList(PRINT_STREAM, surefire)) {
            add(stream, Place.BYTE, "write(I)");
            add(stream, Place.BYTES, "write([BII)");
        }
    }

    private void add(String path, Place place, String... methods) {
        for (String method : methods) {
            places.computeIfAbsent(path, key -> new HashMap<>()).put(method, place);
        }
    }

    List<String> sources() {
        List<String> sources = new ArrayList<>();
        if (holdsHooks(LOGBACK)) {
            sources.add("logback");
        }
        if (holdsHooks(LOG4J)) {
            sources.add("log4j2");
        }
        // It is part of the JDK, and gets its hook whenever the application first uses it.
        if (problem() == null || holdsHooks(JUL)) {
            sources.add("java.util.logging");
        }
        if (holdsHooks(PRINT_STREAM)) {
            sources.addAll(Arrays.asList("System.out", "System.err"));
        }
        return sources;
    }

    /** Why some records are missed, or null. */
    String gap() {
        if (problem() != null) {
            return "Some log records are missed: " + problem();
        }
        for (PrintStream stream : new PrintStream[] {System.out, System.err}) {
            try {
                Class<?> printer = stream.getClass().getMethod("println", String.class).getDeclaringClass();
                if (!hooked().contains(printer.getName())) {
                    return "What the program prints may be missed: it has replaced a standard stream with a " + printer.getName() + ".";
                }
            } catch (NoSuchMethodException | RuntimeException | LinkageError noStream) {
                // Nothing can be printed to it.
            }
        }
        return null;
    }

    /** Whether a library that java.util.logging can be bridged to is captured. */
    boolean seesBackend() {
        return holdsHooks(LOGBACK) || holdsHooks(LOG4J);
    }

    private boolean holdsHooks(String path) {
        return hooked().contains(path.replace('/', '.'));
    }

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return mayHook(loaded.getName().replace('.', '/'), null);
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return places.containsKey(path);
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        if (!places.containsKey(type.name)) {
            return false;
        }
        boolean changed = false;
        for (MethodNode method : type.methods) {
            for (Map.Entry<String, Place> place : places.get(type.name).entrySet()) {
                if (Advice.fits(method) && (method.name + method.desc).startsWith(place.getKey())) {
                    weave(type, method, place.getValue());
                    changed = true;
                }
            }
        }
        if (!changed) {
            throw new IllegalStateException("this version is not supported");
        }
        return true;
    }

    private static void weave(ClassNode type, MethodNode method, Place place) {
        if (place == Place.LOGBACK) {
            // Afterwards, so that the appenders format the message as they always do, and it is not done twice.
            Advice.onReturn(method, () -> logged(LogLibrary.LOGBACK, method, 0, NONE, NONE));
        } else if (place == Place.LOG4J) {
            // Beforehand, because Log4j takes the arguments out of a message that it reuses.
            Advice.onEntry(method, logged(LogLibrary.LOG4J, method, position(method, "Lorg/apache/logging/log4j/message/Message;"),
                    position(method, LEVEL), position(method, "Ljava/lang/Throwable;")));
        } else if (place == Place.JUL) {
            Advice.before(method, startOfHandlers(method), logged(LogLibrary.JUL, method, 0, NONE, NONE));
        }
        Advice.onReturn(method, () -> new Advice().self().call(Capture.class, "outputExit"));
        Advice.onThrow(type, method, new Advice().self().call(Capture.class, "outputExit"));
        Advice.onEntry(method, entry(method, place));
    }

    private static InsnList entry(MethodNode method, Place place) {
        Advice advice = new Advice().self();
        if (place.compareTo(Place.TEXT) < 0) {
            return advice.call(Capture.class, "logEnter");
        } else if (place == Place.TRACE) {
            advice.argument(method, 0).constant(Prints.Form.TRACE.ordinal()).self();
        } else {
            advice.self().constant(Prints.Form.valueOf(place.name()).ordinal()).argument(method, 0);
        }
        return advice.argument(method, 1).argument(method, 2).call(Capture.class, "printEnter");
    }

    private static InsnList logged(LogLibrary library, MethodNode method, int event, int level, int thrown) {
        return new Advice().constant(library.ordinal()).self()
                .argument(method, event).argument(method, level).argument(method, thrown).call(Capture.class, "logged");
    }

    private static int position(MethodNode method, String descriptor) {
        int position = Arrays.asList(Type.getArgumentTypes(method.desc)).indexOf(Type.getType(descriptor));
        if (position < 0) {
            throw new IllegalStateException("this version is not supported");
        }
        return position;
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
