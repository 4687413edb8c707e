package dev.hotproof.agent.call;

import dev.hotproof.agent.bytes.ClassBytes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** The names of parameters, from the code that the JVM runs. Null for code compiled with neither -g nor -parameters. */
final class ParameterNames implements Function<Executable, List<String>> {
    private final ClassBytes classes;
    private final Map<Class<?>, ClassNode> parsed = new HashMap<>();

    ParameterNames(ClassBytes classes) {
        this.classes = classes;
    }

    @Override
    public List<String> apply(Executable executable) {
        Parameter[] parameters = executable.getParameters();
        if (Arrays.stream(parameters).allMatch(Parameter::isNamePresent)) {
            return Arrays.stream(parameters).map(Parameter::getName).collect(Collectors.toList());
        }
        String signature = executable instanceof Method
                ? executable.getName() + Type.getMethodDescriptor((Method) executable)
                : "<init>" + Type.getConstructorDescriptor((Constructor<?>) executable);
        for (MethodNode method : parsed.computeIfAbsent(executable.getDeclaringClass(), this::parse).methods) {
            if (signature.equals(method.name + method.desc) && method.localVariables != null) {
                return fromLocals(method);
            }
        }
        return null;
    }

    private static List<String> fromLocals(MethodNode method) {
        List<String> names = new ArrayList<>();
        int next = Modifier.isStatic(method.access) ? 0 : 1;
        for (Type type : Type.getArgumentTypes(method.desc)) {
            int slot = next;
            names.add(method.localVariables.stream()
                    .filter(local -> local.index == slot)
                    .min(Comparator.comparingInt(local -> method.instructions.indexOf(local.start)))
                    .map(local -> local.name)
                    .orElse(null));
            next += type.getSize();
        }
        return names.contains(null) ? null : names;
    }

    private ClassNode parse(Class<?> type) {
        ClassNode node = new ClassNode();
        byte[] bytes = classes.bytesOf(type);
        try {
            if (bytes != null) {
                new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
            }
        } catch (IllegalArgumentException tooNew) {
            // Arguments are then matched by position.
        }
        return node;
    }
}
