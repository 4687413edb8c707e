package dev.hotproof.agent.call;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.hotproof.agent.channel.Json;
import dev.hotproof.agent.channel.Refusal;
import dev.hotproof.agent.values.Types;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;

/** A method's parameters, and which of a request's arguments each one takes: by name, else by position. */
final class Parameters {
    final List<String> names = new ArrayList<>();

    private final Target target;
    private final Method method;
    /** For each argument, the position of its parameter. */
    private final List<Integer> positions = new ArrayList<>();

    Parameters(Target target, ParameterNames parameterNames) {
        this.target = target;
        method = target.method;
        List<String> declared = parameterNames.apply(method);
        for (int i = 0; i < method.getParameterCount(); i++) {
            names.add(declared == null ? "arg" + i : declared.get(i));
        }
        if (target.given.size() > names.size()) {
            throw mismatched(method.getName() + " takes " + names.size() + " arguments, not " + target.given.size());
        }
        for (JsonObject argument : target.given) {
            int named = names.indexOf(Json.text(argument, "name", null));
            int position = named < 0 ? positions.size() : named;
            if (positions.contains(position)) {
                throw mismatched("Parameter " + names.get(position) + " is given twice, by name or by position");
            }
            positions.add(position);
        }
        for (int i = 0; i < names.size(); i++) {
            if (!positions.contains(i)) {
                throw mismatched("Parameter " + names.get(i) + " has no argument");
            }
        }
    }

    int argumentFor(int position) {
        return positions.indexOf(position);
    }

    Type type(int position) {
        return Types.resolve(target.type, method.getGenericParameterTypes()[position]);
    }

    /** For each argument, its parameter's name and the signature that a lambda for it is compiled to. */
    JsonArray describeGiven() {
        JsonArray described = new JsonArray();
        for (int position : positions) {
            JsonObject argument = target.given.get(described.size());
            String narrower = Json.text(argument, "type", "").equals("lambda") ? Json.text(argument, "className", null) : null;
            Type type = narrower == null ? type(position) : Types.narrow(type(position), Lookup.type(narrower, target.loader));
            JsonObject parameter = new JsonObject();
            parameter.addProperty("name", names.get(position));
            parameter.addProperty("signature", Types.signature(type));
            described.add(parameter);
        }
        return described;
    }

    private Refusal mismatched(String problem) {
        List<String> parameters = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            parameters.add(method.getGenericParameterTypes()[i].getTypeName() + " " + names.get(i));
        }
        return Refusal.invalid(problem + ". The method is " + method.getName() + "(" + String.join(", ", parameters) + ").", names);
    }
}
