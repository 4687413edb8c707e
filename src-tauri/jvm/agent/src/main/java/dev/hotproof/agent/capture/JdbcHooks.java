package dev.hotproof.agent.capture;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.agent.jvm.ClassText;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Resources;
import dev.hotproof.boot.Capture;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Hooks every class that implements a JDBC driver, connection, statement or result set, a pool's wrappers too. No other class
 * is touched: a hook in one of the application's own would cost its swaps their read-back on JDK 17.
 */
public final class JdbcHooks extends Hooks {
    private static final List<String> INTERFACES = Arrays.asList("java.sql.Connection", "java.sql.Statement",
            "java.sql.PreparedStatement", "java.sql.CallableStatement", "java.sql.ResultSet", "java.sql.Driver");
    private static final Type THROWABLE = Type.getObjectType("java/lang/Throwable");

    /** Some drivers keep their JDBC methods in superclasses that implement no interface. */
    private final Set<String> superclasses = ConcurrentHashMap.newKeySet();
    private final Set<String> statementClasses = new ConcurrentSkipListSet<>();

    /** The hooked classes that execute statements. */
    List<String> sources() {
        List<String> sources = new ArrayList<>(statementClasses);
        sources.retainAll(hooked());
        return sources;
    }

    @Override
    protected boolean mayHook(Class<?> loaded) {
        if (loaded.getClassLoader() == null || loaded.isInterface() || loaded.isArray() || Proxy.isProxyClass(loaded)) {
            return false;
        }
        if (Reflect.hierarchy(loaded).stream().anyMatch(type -> INTERFACES.contains(type.getName()))) {
            for (Class<?> type = loaded; type.getClassLoader() != null; type = type.getSuperclass()) {
                superclasses.add(Type.getInternalName(type));
            }
        }
        return superclasses.contains(Type.getInternalName(loaded));
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return !path.startsWith("java/") && !path.contains("$Proxy") && ClassText.contains(bytes, "java/sql/");
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        List<MethodNode> methods = new ArrayList<>(type.methods);
        methods.removeIf(method -> !Advice.fits(method) || Operation.of(method.name, method.desc) == null);
        boolean isJdbc = superclasses.contains(type.name) || resemblesStatement(methods)
                || (!methods.isEmpty() || namesInterface(type.interfaces))
                        && implementsJdbc(loader, type.superName, type.interfaces, new HashSet<>());
        if (!isJdbc) {
            return false;
        }
        superclasses.add(type.superName);
        for (MethodNode method : methods) {
            Operation operation = Operation.of(method.name, method.desc);
            if (operation == Operation.EXECUTE) {
                statementClasses.add(type.name.replace('/', '.'));
            }
            Advice.onReturn(method, () -> new Advice().top(Type.getReturnType(method.desc)).call(Capture.class, "jdbcReturn"));
            Advice.onThrow(type, method, new Advice().top(THROWABLE).call(Capture.class, "jdbcThrow"));
            int site = (type.name + method.name).hashCode() & JdbcType.SITES - 1;
            Advice.onEntry(method, new Advice().constant(operation.ordinal()).constant(site).self()
                    .argument(method, 0).argument(method, 1).argument(method, 2).call(Capture.class, "jdbcEnter"));
        }
        return !methods.isEmpty();
    }

    /** Finds such a superclass when it loads before the class that would point to it. */
    private static boolean resemblesStatement(List<MethodNode> methods) {
        Set<String> signatures = new HashSet<>();
        for (MethodNode method : methods) {
            signatures.add(method.name + method.desc);
        }
        return signatures.containsAll(Arrays.asList("execute(Ljava/lang/String;)Z", "getUpdateCount()I"))
                || signatures.containsAll(Arrays.asList("execute()Z", "setNull(II)V"));
    }

    private static boolean namesInterface(List<String> paths) {
        for (String path : paths) {
            if (INTERFACES.contains(path.replace('/', '.'))) {
                return true;
            }
        }
        return false;
    }

    /** Reads the supertypes' class files, because loading them from a transformer could deadlock. */
    private static boolean implementsJdbc(ClassLoader loader, String superclass, List<String> interfaces, Set<String> seen) {
        if (namesInterface(interfaces)) {
            return true;
        }
        List<String> supertypes = new ArrayList<>(interfaces);
        supertypes.add(superclass);
        for (String supertype : supertypes) {
            byte[] file = supertype == null || supertype.startsWith("java/") || !seen.add(supertype)
                    ? null : Resources.classFile(loader, supertype);
            if (file != null) {
                ClassReader reader = new ClassReader(file);
                if (implementsJdbc(loader, reader.getSuperName(), Arrays.asList(reader.getInterfaces()), seen)) {
                    return true;
                }
            }
        }
        return false;
    }
}
