package dev.hotproof.agent.call;

import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.jvm.Spring;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.TreeMap;

/** Finds the Spring bean of a type, and the object behind a bean's proxy. */
final class Beans {
    private static final int MOST_PROXIES = 8;

    private final Spring spring;

    Beans(Spring spring) {
        this.spring = spring;
    }

    void requireStarted() {
        if (spring.state() == Spring.State.STARTING) {
            throw new Refusal(Refusal.Code.SPRING_NOT_READY, "The Spring context is still starting. Call again when it is ready.");
        }
    }

    /** Null when no bean has the type and none was asked for by name. */
    Receiver find(Class<?> type, String wanted) throws ReflectiveOperationException {
        requireStarted();
        Map<String, Object> contextOfBean = candidates(type);
        if (wanted != null && !contextOfBean.containsKey(wanted)) {
            throw Refusal.invalid("No Spring bean named " + wanted + " is a " + type.getName() + ".", contextOfBean.keySet());
        } else if (wanted == null && contextOfBean.size() > 1) {
            throw Refusal.invalid("Several Spring beans are a " + type.getName() + ". Choose one with beanName.", contextOfBean.keySet());
        } else if (contextOfBean.isEmpty()) {
            return null;
        }
        String name = wanted == null ? contextOfBean.keySet().iterator().next() : wanted;
        return new Receiver(Receiver.Kind.SPRING_BEAN, name, Reflect.call(contextOfBean.get(name), "getBean", String.class, name));
    }

    Map<String, Object> candidates(Class<?> type) throws ReflectiveOperationException {
        Map<String, Object> contextOfBean = new TreeMap<>();
        for (Object context : spring.contexts()) {
            for (String name : (String[]) Reflect.call(context, "getBeanNamesForType", Class.class, type)) {
                contextOfBean.putIfAbsent(name, context);
            }
            // Spring knows a bean behind an interface proxy only by its interfaces.
            Object factory = Reflect.call(context, "getBeanFactory");
            for (String name : (String[]) Reflect.call(factory, "getSingletonNames")) {
                Object bean = Reflect.call(factory, "getSingleton", String.class, name);
                if (bean != null && Proxy.isProxyClass(bean.getClass()) && isProxy(bean)) {
                    Class<?> behind = (Class<?>) Reflect.call(bean, "getTargetClass");
                    if (behind != null && type.isAssignableFrom(behind)) {
                        contextOfBean.putIfAbsent(name, context);
                    }
                }
            }
        }
        contextOfBean.keySet().removeIf(name -> name.startsWith("scopedTarget."));
        return contextOfBean;
    }

    /** The innermost object of the type. A proxy's own fields are empty, so only this one sees what was injected. */
    static Object target(Object bean, Class<?> type) throws ReflectiveOperationException {
        Object found = bean;
        Object current = bean;
        for (int i = 0; i < MOST_PROXIES && current != null && isProxy(current); i++) {
            current = Reflect.call(Reflect.call(current, "getTargetSource"), "getTarget");
            found = type.isInstance(current) ? current : found;
        }
        return found;
    }

    static boolean isProxy(Object bean) {
        return Reflect.isA(bean.getClass(), "org.springframework.aop.framework.Advised");
    }
}
