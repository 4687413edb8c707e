package dev.hotproof.agent.call;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.boot.Caches;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodNode;

/** Where {@link Caches} is called from: the class that every kind of Spring's caching goes through. */
public final class CacheHooks extends Hooks {
    private static final String ASPECT = "org/springframework/cache/interceptor/CacheAspectSupport";
    private static final String INVOKER = "(Lorg/springframework/cache/interceptor/CacheOperationInvoker;";

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return loaded.getName().equals(ASPECT.replace('/', '.'));
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return path.equals(ASPECT);
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        for (MethodNode method : type.methods) {
            String signature = method.name + method.desc;
            if (signature.startsWith("execute" + INVOKER + "Ljava/lang/Object;")) {
                Advice.onReturn(method, () -> report(method, Caches.RETURNED));
                Advice.onEntry(method, report(method, Caches.INTERCEPTED));
            } else if (signature.startsWith("invokeOperation" + INVOKER)) {
                Advice.onEntry(method, report(method, Caches.INVOKED));
            } else if (method.name.equals("getCaches") && method.desc.endsWith(")Ljava/util/Collection;")) {
                Advice.onReturn(method, () -> new Advice().top(Type.getReturnType(method.desc)).argument(method, 0).self()
                        .constant(Caches.RESOLVED).call(Caches.class, "on"));
            }
        }
        return type.name.equals(ASPECT);
    }

    private static InsnList report(MethodNode method, int event) {
        return new Advice().argument(method, 0).argument(method, 1).argument(method, 2).constant(event).call(Caches.class, "on");
    }
}
