package dev.hotproof.agent.trace;

import dev.hotproof.agent.bytes.ClassBytes;
import dev.hotproof.agent.bytes.Overlay;
import dev.hotproof.agent.jvm.LoadedClasses;
import dev.hotproof.agent.jvm.Reflect;
import dev.hotproof.agent.structure.Names;
import dev.hotproof.agent.structure.Written;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * The methods that a call can reach within a trace's depth, found from their code. Only those are changed, because a
 * thread that is inside a changed method meets no breakpoint there.
 */
final class Reach {
    static final int MOST_CLASSES = 500;

    /** Names with descriptors, by class. */
    final Map<String, Set<String>> methods = new HashMap<>();
    /** The implementations of the called method, as a trace names them. */
    final Set<String> roots = new HashSet<>();
    boolean isCut;

    private static final class Step {
        final ClassNode owner;
        final MethodNode method;
        final int depth;

        Step(ClassNode owner, MethodNode method, int depth) {
            this.owner = owner;
            this.method = method;
            this.depth = depth;
        }
    }

    private final ClassBytes classes;
    private final Options options;
    private final ClassLoader loader;
    private final Map<String, Class<?>> loaded = new HashMap<>();
    private final Map<String, Set<String>> subtypes = new HashMap<>();
    private final Map<String, ClassNode> parsed = new HashMap<>();
    private final Map<MethodNode, Integer> leastDepth = new HashMap<>();
    private final Set<String> made = new HashSet<>();
    private final Deque<Step> steps = new ArrayDeque<>();
    /** Traced whatever the options say. */
    private final Set<String> named = new HashSet<>();

    Reach(ClassBytes classes, Options options, ClassLoader loader, Class<?> type, Method method) {
        this.classes = classes;
        this.options = options;
        this.loader = loader;
        for (Class<?> each : LoadedClasses.all()) {
            if (each.getClassLoader() != null && Options.mayBeTraced(each.getName())) {
                loaded.merge(each.getName(), each, (first, second) -> second.getClassLoader() == loader ? second : first);
                Reflect.hierarchy(each).forEach(supertype -> addSubtype(supertype.getName(), each.getName()));
            }
        }
        Collections.addAll(named, type.getName(), Written.ownerOf(method).getName());
        named.removeIf(name -> !Options.mayBeTraced(name));
        String signature = method.getName() + Type.getMethodDescriptor(method);
        // A class that is made during the call may implement a method that an earlier step calls.
        int known;
        do {
            known = made.size();
            leastDepth.clear();
            call(type.getName(), signature, !Modifier.isStatic(method.getModifiers()), -1);
            while (!steps.isEmpty()) {
                explore(steps.poll());
            }
        } while (made.size() > known);
    }

    private void addSubtype(String supertype, String name) {
        subtypes.computeIfAbsent(supertype, unseen -> new LinkedHashSet<>()).add(name);
    }

    private void explore(Step step) {
        for (AbstractInsnNode instruction : step.method.instructions) {
            AbstractInsnNode node = Written.instruction(instruction);
            if (node instanceof MethodInsnNode) {
                MethodInsnNode call = (MethodInsnNode) node;
                boolean isVirtual = call.getOpcode() == Opcodes.INVOKEVIRTUAL || call.getOpcode() == Opcodes.INVOKEINTERFACE;
                call(call.owner.replace('/', '.'), call.name + call.desc, isVirtual, step.depth);
            } else if (node instanceof InvokeDynamicInsnNode) {
                for (Object argument : ((InvokeDynamicInsnNode) node).bsmArgs) {
                    if (argument instanceof Handle) {
                        Handle handle = (Handle) argument;
                        call(handle.getOwner().replace('/', '.'), handle.getName() + handle.getDesc(), true, step.depth);
                    }
                }
            } else if (node.getOpcode() == Opcodes.NEW) {
                make(((TypeInsnNode) node).desc.replace('/', '.'), step.depth);
            }
        }
    }

    private void call(String owner, String signature, boolean isVirtual, int callerDepth) {
        Set<String> receivers = new LinkedHashSet<>(Collections.singleton(owner));
        // These would take in every class, and the loop of every thread.
        if (isVirtual && !signature.startsWith("<") && !owner.matches("java\\.lang\\.(Object|Runnable|Thread)")) {
            receivers.addAll(subtypes.getOrDefault(owner, Collections.emptySet()));
        }
        for (String receiver : receivers) {
            search:
            for (ClassNode type : hierarchy(receiver)) {
                MethodInsnNode added = Written.addedMethod(type.name, signature);
                if (added != null) {
                    call(added.owner.replace('/', '.'), added.name + added.desc, false, callerDepth);
                    break;
                }
                for (MethodNode method : type.methods) {
                    if (method.instructions.size() > 0 && signature.equals(method.name + method.desc)) {
                        reach(type, method, callerDepth);
                        break search;
                    }
                }
            }
        }
    }

    /** A library calls back an object that implements one of its types, as an executor does a task. */
    private void make(String name, int callerDepth) {
        for (ClassNode type : hierarchy(name)) {
            List<String> foreign = supertypes(type);
            for (String supertype : foreign) {
                addSubtype(supertype, name);
            }
            made.add(name);
            foreign.removeIf(it -> isCovered(it) || it.matches("java\\.(lang\\.(Object|Record|Enum)|io\\.Serializable)"));
            for (MethodNode method : type.methods) {
                if (!foreign.isEmpty() && (method.access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)) == 0 && method.instructions.size() > 0) {
                    reach(type, method, callerDepth);
                }
            }
        }
    }

    private void reach(ClassNode type, MethodNode method, int callerDepth) {
        // A bridge, a lambda or a constructor counts as a part of its caller.
        boolean isPart = (method.access & Opcodes.ACC_SYNTHETIC) != 0 || method.name.startsWith("<")
                || callerDepth >= 0 && options.skips(method.name);
        int depth = isPart ? callerDepth : callerDepth + 1;
        if (depth > options.maxDepth || leastDepth.getOrDefault(method, Integer.MAX_VALUE) <= depth) {
            return;
        }
        leastDepth.put(method, depth);
        String className = type.name.replace('/', '.');
        if (!isPart) {
            methods.computeIfAbsent(className, unseen -> new HashSet<>()).add(method.name + method.desc);
            if (depth == 0) {
                roots.add(Names.written(className) + "." + method.name);
            }
        }
        if (depth < options.maxDepth) {
            steps.add(new Step(type, method, depth));
        }
    }

    private boolean isCovered(String name) {
        return named.contains(Names.written(name)) || options.covers(Names.written(name));
    }

    /** The class and its supertypes, the nearest first, as far as they are traced. */
    private List<ClassNode> hierarchy(String name) {
        List<ClassNode> types = new ArrayList<>();
        List<String> names = new ArrayList<>(Collections.singleton(name));
        for (int i = 0; i < names.size(); i++) {
            ClassNode type = isCovered(names.get(i)) ? parse(names.get(i)) : null;
            if (type != null && !types.contains(type)) {
                types.add(type);
                names.addAll(supertypes(type));
            }
        }
        // A superclass's method wins over a default method.
        types.sort((one, other) -> Boolean.compare(Modifier.isInterface(one.access), Modifier.isInterface(other.access)));
        return types;
    }

    private static List<String> supertypes(ClassNode type) {
        List<String> names = new ArrayList<>(type.interfaces);
        names.add(0, type.superName);
        names.replaceAll(name -> name.replace('/', '.'));
        return names;
    }

    private ClassNode parse(String name) {
        if (!parsed.containsKey(name) && parsed.size() >= MOST_CLASSES) {
            isCut = true;
        } else if (!parsed.containsKey(name)) {
            byte[] bytes = loaded.containsKey(name) ? classes.bytesOf(loaded.get(name)) : Overlay.unloadedCode(classes, name, loader);
            ClassNode type = bytes == null ? null : new ClassNode();
            if (type != null) {
                new ClassReader(bytes).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            }
            parsed.put(name, type);
        }
        return parsed.get(name);
    }
}
