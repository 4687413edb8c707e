package dev.hotproof.agent.resources;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.boot.Served;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Where {@link Served} is called from. A cache is found by being used, so it need not be a Spring bean. */
public final class ResourceHooks extends Hooks {
    private static final String LOADER = "java/lang/ClassLoader";
    /** A loader that looks in its own folders first, as that of Spring's devtools does, skips the other. */
    private static final String URL_LOADER = "java/net/URLClassLoader";

    private final Map<String, Cache> caches = new HashMap<>();

    public ResourceHooks() {
        for (Cache cache : Cache.values()) {
            caches.put(cache.path, cache);
        }
    }

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return mayHook(loaded.getName().replace('.', '/'), null);
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return path.equals(LOADER) || path.equals(URL_LOADER) || caches.containsKey(path);
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        Cache cache = caches.get(type.name);
        boolean changed = false;
        for (MethodNode method : type.methods) {
            if (!Advice.fits(method)) {
                continue;
            }
            if (cache != null) {
                changed |= weave(method, cache);
            } else if (mayHook(type.name, null) && method.desc.startsWith("(Ljava/lang/String;)")) {
                changed |= weaveLookup(type, method);
            }
        }
        return changed;
    }

    private static boolean weave(MethodNode method, Cache cache) {
        for (String start : cache.methods) {
            if (method.name.startsWith(start)) {
                Advice.onEntry(method, new Advice().constant(cache.ordinal()).self().call(Served.class, "using"));
                return true;
            }
        }
        return false;
    }

    private static boolean weaveLookup(ClassNode type, MethodNode method) {
        String one = type.name.equals(LOADER) ? "getResource" : "findResource";
        if (!method.name.equals(one) && !method.name.equals("getResources")) {
            return false;
        }
        String result = Type.getReturnType(method.desc).getDescriptor();
        Advice.onReturn(method, () -> {
            InsnList code = new InsnList();
            code.add(new VarInsnNode(Opcodes.ALOAD, 0));
            code.add(new VarInsnNode(Opcodes.ALOAD, 1));
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, Type.getInternalName(Served.class), method.name.equals(one) ? "found" : "foundAll",
                    "(" + result + "L" + LOADER + ";Ljava/lang/String;)" + result, false));
            return code;
        });
        return true;
    }
}
