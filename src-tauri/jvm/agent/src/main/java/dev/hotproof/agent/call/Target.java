package dev.hotproof.agent.call;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.jvm.Application;
import dev.hotproof.agent.jvm.Spring;
import java.lang.reflect.Method;
import java.util.List;

/** The class and method that a request names. Finding them runs none of the application's code. */
final class Target {
    final Spring spring = Spring.find();
    final Beans beans = new Beans(spring);
    /** One that sees the class. */
    final ClassLoader loader;
    final Class<?> type;
    final Method method;
    final List<JsonObject> given;

    Target(JsonObject request) {
        String identity = Json.text(request, "classLoaderIdentity", null);
        ClassLoader chosen = identity == null ? Application.loader(spring) : Loaders.withIdentity(identity);
        try {
            type = Lookup.type(Json.text(request, "className"), chosen);
        } catch (Refusal unknown) {
            // A Spring Boot jar has no application loader at first.
            beans.requireStarted();
            throw unknown;
        }
        loader = Application.delegatesTo(chosen, type.getClassLoader()) ? chosen : type.getClassLoader();
        given = Json.objects(request, "arguments");
        List<String> parameterTypes = Json.list(request, "parameterTypes", JsonElement::getAsString);
        boolean areGiven = !parameterTypes.isEmpty() || Json.has(request, "parameterTypes") && given.isEmpty();
        method = Lookup.method(type, Json.text(request, "methodName"), areGiven ? parameterTypes : null, given.size());
    }

    /** Null when the application lacks it. */
    Class<?> library(String className) {
        try {
            return Class.forName(className, false, loader);
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }
}
