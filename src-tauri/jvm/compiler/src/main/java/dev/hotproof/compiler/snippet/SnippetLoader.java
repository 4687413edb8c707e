package dev.hotproof.compiler.snippet;

import static java.lang.invoke.MethodType.methodType;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.security.ProtectionDomain;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Runs in the target: holds the classes of one snippet, so that they can be unloaded, and links what they have no
 * access to. It is sent there alone, so it has no nested class and uses only {@code java.base}.
 */
public final class SnippetLoader extends ClassLoader {
    private static final String LINKS = "dev.hotproof.boot.Links";

    private final Map<String, byte[]> classes = new HashMap<>();
    private final Lookup trusted;
    private final BiFunction<Object, Class<?>, Object> behindProxy;

    private SnippetLoader(ClassLoader parent, Lookup trusted, BiFunction<Object, Class<?>, Object> behindProxy) {
        super(parent);
        this.trusted = trusted;
        this.behindProxy = behindProxy;
    }

    /**
     * Gives the snippet's function. {@code behindProxy}, unless it is null, gives the object that holds the fields
     * which a class declares.
     */
    public static Object load(ClassLoader parent, Lookup trusted, byte[] payload,
            BiFunction<Object, Class<?>, Object> behindProxy) throws Throwable {
        SnippetLoader loader = new SnippetLoader(parent, trusted, behindProxy);
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(payload));
        String entry = in.readUTF();
        while (in.available() > 0) {
            String name = in.readUTF();
            String host = in.readUTF();
            byte[] bytes = new byte[in.readInt()];
            in.readFully(bytes);
            if (host.isEmpty()) {
                loader.classes.put(name, bytes);
            } else {
                loader.defineBeside(Class.forName(host, false, parent), name, bytes);
            }
        }
        return loader.loadClass(entry).getConstructor().newInstance();
    }

    private void defineBeside(Class<?> host, String name, byte[] bytes) throws Throwable {
        try {
            Class.forName(name, false, host.getClassLoader());
        } catch (ClassNotFoundException firstUse) {
            MethodType type =
                    methodType(Class.class, String.class, byte[].class, int.class, int.class, ProtectionDomain.class);
            trusted.findVirtual(ClassLoader.class, "defineClass", type).invokeWithArguments(
                    host.getClassLoader(), name, bytes, 0, bytes.length, host.getProtectionDomain());
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals(SnippetLoader.class.getName())) {
            return SnippetLoader.class;
        }
        byte[] bytes = classes.remove(name);
        if (bytes != null) {
            return defineClass(name, bytes, 0, bytes.length);
        }
        Class<?> found = super.loadClass(name, resolve);
        if (!name.startsWith("java.") && name.indexOf('.') > 0) {
            export(found, name.substring(0, name.lastIndexOf('.')));
        }
        return found;
    }

    /** A public class of a named module is of no use until its package is exported to this loader. */
    private void export(Class<?> type, String packageName) throws ClassNotFoundException {
        try {
            Object module = Class.class.getMethod("getModule").invoke(type);
            Object own = ClassLoader.class.getMethod("getUnnamedModule").invoke(this);
            Class<?> moduleClass = module.getClass();
            trusted.findVirtual(moduleClass, "implAddExports", methodType(void.class, String.class, moduleClass))
                    .invokeWithArguments(module, packageName, own);
        } catch (NoSuchMethodException java8) {
            // There are no modules.
        } catch (Throwable failure) {
            throw new ClassNotFoundException(type.getName(), failure);
        }
    }

    /** The bootstrap method of every instruction that {@link Access} has replaced. */
    public static CallSite link(Lookup caller, String action, MethodType type, String owner, String name,
            String descriptor) throws ReflectiveOperationException {
        SnippetLoader loader = (SnippetLoader) caller.lookupClass().getClassLoader();
        Class<?> declaring = loader.type(owner);
        MethodHandle handle = null;
        for (Class<?> companion : loader.companions(declaring)) {
            handle = handle != null ? handle : loader.findAdded(action, declaring, companion, name, descriptor);
        }
        handle = handle != null ? handle : loader.find(action, declaring, name, descriptor, type.parameterCount());
        return new ConstantCallSite(handle.asFixedArity().asType(type));
    }

    /** The classes in which the agent keeps the members that swaps added to {@code owner}. */
    private List<Class<?>> companions(Class<?> owner) throws ReflectiveOperationException {
        Object directory;
        try {
            directory = trusted.findStaticGetter(links(), "directory", String.class).invoke();
        } catch (ClassNotFoundException noAgent) {
            directory = null;
        } catch (Throwable failure) {
            throw new ReflectiveOperationException(failure);
        }
        List<Class<?>> found = new ArrayList<>();
        for (String line : String.valueOf(directory).split("\n")) {
            if (line.startsWith("+" + owner.getName() + "$Hotproof_")) {
                found.add(Class.forName(line.substring(1), false, owner.getClassLoader()));
            }
        }
        return found;
    }

    /** Null unless the member is in this companion. It is linked as the swapped code itself links it. */
    private MethodHandle findAdded(String action, Class<?> owner, Class<?> companion, String name, String descriptor)
            throws ReflectiveOperationException {
        switch (action) {
            case "get":
            case "put":
                if (!hasField(companion, name, descriptor, Modifier.TRANSIENT)) {
                    return null;
                }
                MethodType access = action.equals("get") ? methodType(type(descriptor), owner)
                        : methodType(void.class, owner, type(descriptor));
                return onTarget(linked("field", trusted.in(companion), name + "$values", access, companion.getName()), owner);
            case "getStatic":
            case "putStatic":
                return hasField(companion, name, descriptor, 0) ? find(action, companion, name, descriptor, 0) : null;
            case "static":
                return moved(companion, name, method(descriptor), 0);
            case "exact":
                MethodHandle exact = moved(companion, name, method(descriptor).insertParameterTypes(0, owner), Modifier.FINAL);
                return exact == null ? null : onTarget(exact, owner);
            case "virtual":
                MethodType call = method(descriptor).insertParameterTypes(0, owner);
                return moved(companion, name, call, Modifier.FINAL) == null ? null : linked("virtual", trusted, name, call);
            case "new":
                MethodType making = method(descriptor).insertParameterTypes(0, owner).changeReturnType(owner);
                MethodHandle factory = moved(companion, "new$", making, Modifier.FINAL);
                return factory == null ? null : MethodHandles.insertArguments(factory.asFixedArity(), 0, (Object) null);
            default:
                return null;
        }
    }

    /** In a companion, {@code transient} marks what stands for an instance field. */
    private boolean hasField(Class<?> companion, String name, String descriptor, int mark) {
        for (Field field : companion.getDeclaredFields()) {
            if (field.getName().equals(name) && field.getType() == type(descriptor)) {
                return (field.getModifiers() & Modifier.TRANSIENT) == mark;
            }
        }
        return false;
    }

    /** There, {@code final} marks a method whose first parameter is its receiver. */
    private MethodHandle moved(Class<?> companion, String name, MethodType type, int mark) throws IllegalAccessException {
        for (Method method : companion.getDeclaredMethods()) {
            if (method.getName().equals(name) && (method.getModifiers() & Modifier.FINAL) == mark
                    && type.equals(methodType(method.getReturnType(), method.getParameterTypes()))) {
                return trusted.unreflect(method);
            }
        }
        return null;
    }

    private static Class<?> links() throws ClassNotFoundException {
        return Class.forName(LINKS, false, null);
    }

    private static MethodHandle linked(String bootstrap, Object... arguments) throws ReflectiveOperationException {
        Class<?>[] types = new Class<?>[arguments.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = arguments[i].getClass();
        }
        return ((CallSite) links().getMethod(bootstrap, types).invoke(null, arguments)).getTarget();
    }

    private MethodHandle find(String action, Class<?> owner, String name, String descriptor, int count)
            throws ReflectiveOperationException {
        switch (action) {
            case "get":
                return onTarget(trusted.findGetter(owner, name, type(descriptor)), owner);
            case "put":
                return onTarget(trusted.findSetter(owner, name, type(descriptor)), owner);
            case "getStatic":
                return trusted.findStaticGetter(owner, name, type(descriptor));
            case "putStatic":
                return trusted.findStaticSetter(owner, name, type(descriptor));
            case "virtual":
                return trusted.findVirtual(owner, name, method(descriptor));
            case "static":
                return trusted.findStatic(owner, name, method(descriptor));
            case "exact":
                return onTarget(trusted.findSpecial(owner, name, method(descriptor), owner), owner);
            case "new":
                return trusted.findConstructor(owner, method(descriptor));
            case "class":
                return MethodHandles.constant(Class.class, owner);
            case "is":
                return trusted.findVirtual(Class.class, "isInstance", methodType(boolean.class, Object.class))
                        .bindTo(owner);
            case "array":
                MethodType making = methodType(Object.class, Class.class, int[].class);
                return trusted.findStatic(Array.class, "newInstance", making).bindTo(owner)
                        .asCollector(int[].class, count);
            case "choose":
                return chooser(descriptor.split(" "));
            default:
                throw new NoSuchMethodException(action);
        }
    }

    private MethodHandle onTarget(MethodHandle member, Class<?> owner) throws ReflectiveOperationException {
        if (behindProxy == null) {
            return member;
        }
        MethodHandle apply = trusted.findVirtual(BiFunction.class, "apply", MethodType.genericMethodType(2));
        MethodHandle target = MethodHandles.insertArguments(apply.bindTo(behindProxy), 1, owner);
        return MethodHandles.filterArguments(member.asFixedArity(), 0, target.asType(methodType(owner, Object.class)));
    }

    /** Each label is a descriptor, and for an enum constant its name after a colon. */
    private MethodHandle chooser(String[] labels) throws ReflectiveOperationException {
        Class<?>[] types = new Class<?>[labels.length];
        String[] constants = new String[labels.length];
        for (int i = 0; i < labels.length; i++) {
            String[] parts = labels[i].split(":");
            types[i] = type(parts[0]);
            constants[i] = parts.length > 1 ? parts[1] : null;
        }
        MethodType type = methodType(int.class, Class[].class, String[].class, Object.class, int.class);
        return trusted.findStatic(SnippetLoader.class, "choose", type).bindTo(types).bindTo(constants);
    }

    /** The index of the first label of a pattern switch, from {@code start} on, that matches. */
    static int choose(Class<?>[] types, String[] constants, Object value, int start) {
        if (value == null) {
            return -1;
        }
        for (int i = start; i < types.length; i++) {
            if (types[i].isInstance(value) && (constants[i] == null || constants[i].equals(((Enum<?>) value).name()))) {
                return i;
            }
        }
        return types.length;
    }

    private Class<?> type(String descriptor) {
        return method("()" + descriptor).returnType();
    }

    private MethodType method(String descriptor) {
        return MethodType.fromMethodDescriptorString(descriptor, this);
    }
}
