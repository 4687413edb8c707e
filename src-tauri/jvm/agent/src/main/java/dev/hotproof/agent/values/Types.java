package dev.hotproof.agent.values;

import com.google.gson.internal.GsonTypes;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;

/** Generic types, resolved against the type that they are used in. */
public final class Types {
    private static final int DEEPEST = 6;

    private Types() {}

    public static Class<?> raw(Type type) {
        return GsonTypes.getRawType(bound(type));
    }

    /** What {@code declared}, a member's type somewhere in the hierarchy of {@code owner}, stands for in it. */
    public static Type resolve(Type owner, Type declared) {
        return bound(GsonTypes.resolve(owner, raw(owner), declared));
    }

    /** {@code List<Order>} narrowed to {@code LinkedList} is still a list of orders. */
    public static Type narrow(Type declared, Class<?> subclass) {
        Type[] arguments = subclass.getTypeParameters();
        Type[] known = Arrays.copyOf(arguments, arguments.length, Type[].class);
        for (TypeVariable<?> variable : raw(declared).getTypeParameters()) {
            int position = Arrays.asList(arguments).indexOf(GsonTypes.resolve(subclass, subclass, variable));
            if (position >= 0) {
                known[position] = resolve(declared, variable);
            }
        }
        return known.length == 0 ? subclass : GsonTypes.newParameterizedTypeWithOwner(subclass.getEnclosingClass(), subclass, known);
    }

    /** As a class file writes it. A wildcard or a variable stands as its bound, which is how a lambda sees it. */
    public static String signature(Type type) {
        return signature(type, 0);
    }

    private static String signature(Type declared, int depth) {
        Type type = depth > 1 && declared instanceof WildcardType ? declared : bound(declared);
        if (type instanceof WildcardType) {
            return (((WildcardType) type).getLowerBounds().length > 0 ? "-" : "+") + signature(bound(type), depth);
        } else if (raw(type).isArray()) {
            return "[" + signature(component(type), depth + 1);
        }
        String descriptor = org.objectweb.asm.Type.getDescriptor(raw(type));
        // A variable may be bounded by itself, so its bound goes without arguments.
        if (!(type instanceof ParameterizedType) || declared instanceof TypeVariable || depth > DEEPEST) {
            return descriptor;
        }
        StringBuilder arguments = new StringBuilder();
        for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
            arguments.append(signature(argument, depth + 1));
        }
        return arguments.length() == 0 ? descriptor : descriptor.replace(";", "<" + arguments + ">;");
    }

    static Type argument(Type type, Class<?> supertype, int position) {
        return resolve(type, supertype.getTypeParameters()[position]);
    }

    static Type component(Type array) {
        return GsonTypes.getArrayComponentType(array);
    }

    static Type bound(Type type) {
        if (type instanceof WildcardType) {
            WildcardType wildcard = (WildcardType) type;
            return bound((wildcard.getLowerBounds().length > 0 ? wildcard.getLowerBounds() : wildcard.getUpperBounds())[0]);
        }
        return type instanceof TypeVariable ? bound(((TypeVariable<?>) type).getBounds()[0]) : type;
    }
}
