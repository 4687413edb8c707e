package dev.hotproof.boot;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;

/**
 * The bootstrap methods of code that a swap has moved out of its class, or that uses a member which a swap added. They
 * need no backend. Classes are named as text, since the JVM would check the caller's access to a class constant.
 */
public final class Links {
    /** What only the agent can do. */
    public interface Powers {
        Object allocate(Class<?> type) throws ReflectiveOperationException;

        <T extends AccessibleObject & Member> T open(T member) throws ReflectiveOperationException;
    }

    private static final Lookup OWN = MethodHandles.lookup();

    private static volatile Powers powers;
    /** For the debugger: a line for each companion, and for each member that the JVM has and the source no longer. */
    private static volatile String directory;

    private Links() {}

    /** Only the agent, which comes first, succeeds. */
    public static synchronized void install(Powers given) {
        powers = powers == null ? given : powers;
    }

    public static void announce(Powers proof, String text) {
        directory = proof == powers ? text : directory;
    }

    static Powers powers() {
        return powers;
    }

    /** A member that the JVM has, reached with the rights of the class {@code via}. A constructor ignores its first argument. */
    public static CallSite member(Lookup caller, String name, MethodType type, int kind, String via, String ownerName)
            throws ReflectiveOperationException {
        Lookup rights = rightsOf(caller, via);
        Class<?> owner = find(caller, ownerName);
        switch (kind) {
            case MethodHandleInfo.REF_getField:
                return site(rights.findGetter(owner, name, type.returnType()), type);
            case MethodHandleInfo.REF_getStatic:
                return site(rights.findStaticGetter(owner, name, type.returnType()), type);
            case MethodHandleInfo.REF_putField:
                // It may be final, where a constructor has moved or the source has dropped the word.
                MethodHandleInfo getter = rights.revealDirect(rights.findGetter(owner, name, type.parameterType(1)));
                return site(rights.unreflectSetter(powers.open(getter.reflectAs(Field.class, rights))), type);
            case MethodHandleInfo.REF_putStatic:
                return site(rights.findStaticSetter(owner, name, type.parameterType(0)), type);
            case MethodHandleInfo.REF_invokeStatic:
                return site(rights.findStatic(owner, name, type), type);
            case MethodHandleInfo.REF_invokeSpecial:
                return site(rights.findSpecial(owner, name, type.dropParameterTypes(0, 1), rights.lookupClass()), type);
            case MethodHandleInfo.REF_newInvokeSpecial:
                MethodHandle make = rights.findConstructor(owner, type.dropParameterTypes(0, 1).changeReturnType(void.class));
                return site(MethodHandles.dropArguments(make.asFixedArity(), 0, owner), type);
            default:
                return site(rights.findVirtual(owner, name, type.dropParameterTypes(0, 1)), type);
        }
    }

    /** Reads or writes an added instance field. */
    public static CallSite field(Lookup caller, String name, MethodType type, String companion) throws ReflectiveOperationException {
        Object values = powers.open(rightsOf(caller, companion).lookupClass().getDeclaredField(name)).get(null);
        boolean reads = type.parameterCount() == 1;
        MethodType erased = reads ? MethodType.genericMethodType(1) : MethodType.genericMethodType(2).changeReturnType(void.class);
        return site(OWN.bind(values, reads ? "get" : "set", erased), type);
    }

    /** Calls an added method that can be overridden. */
    public static CallSite virtual(Lookup caller, String name, MethodType type) throws ReflectiveOperationException {
        MethodHandle choose = OWN.bind(new Dispatch(name, type, null), "choose", MethodType.methodType(MethodHandle.class, Object.class));
        return site(MethodHandles.foldArguments(MethodHandles.exactInvoker(type),
                choose.asType(MethodType.methodType(MethodHandle.class, type.parameterType(0)))), type);
    }

    /** For the start of a method: gives the added override that should run in its place, or null. */
    public static CallSite overrider(Lookup caller, String name, MethodType type, MethodType call) throws ReflectiveOperationException {
        Dispatch dispatch = new Dispatch(name, call, caller.lookupClass());
        return site(OWN.bind(dispatch, "overrider", MethodType.methodType(MethodHandle.class, Object.class)), type);
    }

    /** A {@code super} call of a method that starts by looking for its {@link #overrider}. */
    public static CallSite inherited(Lookup caller, String name, MethodType type, String via, String owner)
            throws ReflectiveOperationException {
        MethodHandle call = member(caller, name, type, MethodHandleInfo.REF_invokeSpecial, via, owner).getTarget();
        MethodHandle pass = OWN.findStatic(Dispatch.class, "pass", MethodType.methodType(void.class, Object.class));
        return site(MethodHandles.foldArguments(call, pass.asType(MethodType.methodType(void.class, type.parameterType(0)))), type);
    }

    /** Initialises a class, as the use of a static member that it really had would. */
    public static CallSite initialise(Lookup caller, String name, MethodType type, String owner) throws ReflectiveOperationException {
        Class.forName(owner, true, caller.lookupClass().getClassLoader());
        return site(MethodHandles.constant(Object.class, null), type);
    }

    /** A blank object, for an added constructor. */
    public static CallSite allocate(Lookup caller, String name, MethodType type) throws ReflectiveOperationException {
        Class<?> made = rightsOf(caller, type.returnType().getName()).lookupClass();
        MethodHandle allocate = OWN.findVirtual(Powers.class, "allocate", MethodType.methodType(Object.class, Class.class));
        return site(MethodHandles.insertArguments(allocate, 0, powers, made), type);
    }

    /** What {@code MethodHandles.lookup()} gives in the class that the code was written in. */
    public static CallSite lookup(Lookup caller, String name, MethodType type, String via) throws ReflectiveOperationException {
        return site(MethodHandles.constant(Lookup.class, rightsOf(caller, via)), type);
    }

    private static CallSite site(MethodHandle target, MethodType type) {
        return new ConstantCallSite(target.asFixedArity().asType(type));
    }

    private static Class<?> find(Lookup caller, String name) throws ClassNotFoundException {
        return Class.forName(name, false, caller.lookupClass().getClassLoader());
    }

    /** Gives a caller nothing that it could not get by itself. */
    private static Lookup rightsOf(Lookup caller, String name) throws ReflectiveOperationException {
        Class<?> type = find(caller, name);
        if (type == caller.lookupClass() && (caller.lookupModes() & Lookup.PRIVATE) != 0) {
            return caller;
        }
        try {
            return (Lookup) MethodHandles.class.getMethod("privateLookupIn", Class.class, Lookup.class).invoke(null, type, caller);
        } catch (NoSuchMethodException java8) {
            Constructor<Lookup> constructor = Lookup.class.getDeclaredConstructor(Class.class);
            return powers.open(constructor).newInstance(type);
        }
    }
}
