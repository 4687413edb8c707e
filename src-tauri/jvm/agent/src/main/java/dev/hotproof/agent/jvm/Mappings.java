package dev.hotproof.agent.jvm;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.values.Types;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The URLs that one Spring context serves, as Spring MVC, WebFlux and Jersey have registered them. */
public final class Mappings {
    private static final String MVC = "org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping";
    private static final String WEBFLUX = "org.springframework.web.reactive.result.method.RequestMappingInfoHandlerMapping";
    private static final String JERSEY = "org.glassfish.jersey.server.ResourceConfig";
    private static final String JERSEY_RESOURCE = "org.glassfish.jersey.server.model.Resource";

    private final Object context;
    private final JsonArray found;

    private Mappings(Object context, JsonArray found) {
        this.context = context;
        this.found = found;
    }

    public static JsonObject list() throws ReflectiveOperationException {
        JsonArray found = new JsonArray();
        for (Object context : Spring.find().contexts()) {
            new Mappings(context, found).addAll();
        }
        return Json.object("mappings", found);
    }

    private void addAll() throws ReflectiveOperationException {
        for (Object mapping : beans(MVC)) {
            addHandlers(mapping, servletContextPath() + prefix(property("spring.mvc.servlet.path")));
        }
        for (Object mapping : beans(WEBFLUX)) {
            addHandlers(mapping, prefix(property("spring.webflux.base-path")));
        }
        // Only a servlet container serves such a bean.
        for (Object configuration : isOnServlets() ? beans(JERSEY) : Collections.emptyList()) {
            List<Class<?>> classes = new ArrayList<>();
            all(configuration, "getClasses").forEach(type -> classes.add((Class<?>) type));
            all(configuration, "getSingletons").forEach(instance -> classes.add(instance.getClass()));
            Method model = type(JERSEY_RESOURCE).getMethod("from", Class.class);
            for (Class<?> registered : classes) {
                Class<?> type = registered.getName().contains("$$") ? registered.getSuperclass() : registered;
                Object resource = model.invoke(null, type);
                if (resource != null && Reflect.call(resource, "getPath") != null) {
                    addResource(resource, type, applicationPath());
                }
            }
        }
    }

    private void addHandlers(Object mapping, String contextPath) throws ReflectiveOperationException {
        for (Map.Entry<?, ?> entry : ((Map<?, ?>) Reflect.call(mapping, "getHandlerMethods")).entrySet()) {
            Object patterns = Reflect.call(entry.getKey(), "getPatternsCondition");
            Collection<?> verbs = all(Reflect.call(entry.getKey(), "getMethodsCondition"), "getMethods");
            Class<?> type = (Class<?>) Reflect.call(entry.getValue(), "getBeanType");
            Method method = (Method) Reflect.call(entry.getValue(), "getMethod");
            for (Object path : patterns == null ? all(entry.getKey(), "getPatternValues") : all(patterns, "getPatterns")) {
                for (Object verb : verbs.isEmpty() ? Collections.singleton(null) : verbs) {
                    add(verb, contextPath, path.toString(), type, method);
                }
            }
        }
    }

    private void addResource(Object resource, Class<?> type, String before) throws ReflectiveOperationException {
        String path = before + prefix((String) Reflect.call(resource, "getPath"));
        for (Object handler : all(resource, "getResourceMethods")) {
            Method method = (Method) Reflect.call(Reflect.call(handler, "getInvocable"), "getDefinitionMethod");
            add(Reflect.call(handler, "getHttpMethod"), servletContextPath(), path, type, method);
        }
        for (Object child : all(resource, "getChildResources")) {
            addResource(child, type, path);
        }
    }

    private void add(Object verb, String contextPath, String path, Class<?> type, Method method) {
        JsonObject mapping = new JsonObject();
        mapping.addProperty("verb", verb == null ? null : verb.toString());
        mapping.addProperty("contextPath", contextPath);
        mapping.addProperty("path", path);
        mapping.addProperty("className", type.getName());
        mapping.addProperty("methodName", method.getName());
        mapping.add("parameterTypes", Json.strings(Arrays.stream(method.getGenericParameterTypes())
                .map(declared -> Types.raw(Types.resolve(type, declared)).getTypeName())
                .collect(Collectors.toList())));
        found.add(mapping);
    }

    private String applicationPath() throws ReflectiveOperationException {
        List<Object> paths = beans("org.springframework.boot.jersey.autoconfigure.JerseyApplicationPath");
        paths.addAll(beans("org.springframework.boot.autoconfigure.web.servlet.JerseyApplicationPath"));
        return paths.isEmpty() ? "" : prefix((String) Reflect.call(paths.get(0), "getPrefix"));
    }

    private boolean isOnServlets() {
        return Reflect.isA(context.getClass(), "org.springframework.web.context.WebApplicationContext");
    }

    private String servletContextPath() throws ReflectiveOperationException {
        Object servletContext = isOnServlets() ? Reflect.call(context, "getServletContext") : null;
        return servletContext == null ? "" : (String) Reflect.call(servletContext, "getContextPath");
    }

    private String property(String name) throws ReflectiveOperationException {
        return (String) Reflect.call(Reflect.call(context, "getEnvironment"), "getProperty", String.class, name);
    }

    /** Empty, or with a slash at its start and none at its end. */
    private static String prefix(String path) {
        return path == null ? "" : ("/" + path).replaceFirst("^/+", "/").replaceFirst("/+$", "");
    }

    private static Collection<?> all(Object target, String getter) throws ReflectiveOperationException {
        return (Collection<?>) Reflect.call(target, getter);
    }

    private Class<?> type(String name) throws ReflectiveOperationException {
        return Class.forName(name, false, (ClassLoader) Reflect.call(context, "getClassLoader"));
    }

    /** Only those that exist: looking creates no bean. */
    private List<Object> beans(String typeName) throws ReflectiveOperationException {
        List<Object> beans = new ArrayList<>();
        Class<?> type;
        try {
            type = type(typeName);
        } catch (ClassNotFoundException | LinkageError absent) {
            return beans;
        }
        Object factory = Reflect.call(context, "getBeanFactory");
        for (String name : (String[]) Reflect.call(factory, "getSingletonNames")) {
            beans.add(Reflect.call(factory, "getSingleton", String.class, name));
        }
        beans.removeIf(bean -> !type.isInstance(bean));
        return beans;
    }
}
