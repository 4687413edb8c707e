package dev.hotproof.agent.http;

import dev.hotproof.agent.bytes.Advice;
import dev.hotproof.agent.bytes.Hooks;
import dev.hotproof.agent.jvm.ClassText;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.boot.Handoffs;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Follows a call through Reactor. Threads say nothing there: an event loop serves everyone, and one request's signal
 * can run another's operators. But each subscription makes subscribers of its own. So a subscriber belongs to the call
 * that made it, and whichever thread signals it works for that call meanwhile.
 */
public final class ReactorHooks extends Hooks {
    private static final String[] PACKAGES = {
        "reactor/core/publisher/", "reactor/netty/", "reactor/pool/", "org/springframework/http/server/reactive/"
    };
    private static final String SUBSCRIPTION = "org/reactivestreams/Subscription";

    private final Set<String> signals = new HashSet<>(Arrays.asList("onSubscribe", "onNext", "tryOnNext", "onError", "onComplete",
            "request", "cancel", "poll", "run"));

    @Override
    protected boolean mayHook(Class<?> loaded) {
        return isReactive(loaded.getName().replace('.', '/')) && !loaded.isInterface() && !loaded.getName().contains("$$Lambda")
                && (Reflect.isA(loaded, "org.reactivestreams.Subscriber") || Reflect.isA(loaded, SUBSCRIPTION.replace('/', '.')));
    }

    @Override
    protected boolean mayHook(String path, byte[] bytes) {
        return isReactive(path) && (ClassText.contains(bytes, "onNext") || ClassText.contains(bytes, "request"));
    }

    private static boolean isReactive(String path) {
        for (String prefix : PACKAGES) {
            if (path.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    @Override
    protected boolean weave(ClassLoader loader, ClassNode type) {
        if ((type.access & Opcodes.ACC_INTERFACE) != 0 || !isSubscriberOrSubscription(type)) {
            return false;
        }
        for (MethodNode method : type.methods) {
            if (method.name.equals("<init>")) {
                Advice.onReturn(method, () -> new Advice().self().call(Handoffs.class, "adopt"));
            } else if (Advice.fits(method) && signals.contains(method.name)) {
                ServerHooks.serveSelf(type, method);
            }
        }
        return true;
    }

    /** Judged by its methods, because its supertypes may not be loaded yet. */
    private static boolean isSubscriberOrSubscription(ClassNode type) {
        for (MethodNode method : type.methods) {
            if (method.name.equals("onNext") || method.name.equals("request") && method.desc.equals("(J)V")) {
                return true;
            }
        }
        return false;
    }
}
