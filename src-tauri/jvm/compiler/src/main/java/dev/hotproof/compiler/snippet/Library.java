package dev.hotproof.compiler.snippet;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardLocation;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;

/** The target's classes as they really are, by internal name. */
final class Library {
    static final String OBJECT = "java/lang/Object";
    private static final ClassLoader JDK = ClassLoader.getSystemClassLoader().getParent();

    private final JavaFileManager files;
    private final Set<String> swapped;
    private final Map<String, Optional<ClassNode>> read = new HashMap<>();
    private final Set<String> ofJdk = new LinkedHashSet<>();
    private final Set<String> own = new LinkedHashSet<>();

    Library(JavaFileManager files, Set<String> swapped) {
        this.files = files;
        this.swapped = swapped;
    }

    static boolean has(int access, int flags) {
        return (access & flags) != 0;
    }

    static String packageOf(String name) {
        return name.substring(0, Math.max(0, name.lastIndexOf('/')));
    }

    /** Null for a top-level class. */
    static InnerClassNode nesting(ClassNode node) {
        return node.innerClasses.stream().filter(inner -> inner.name.equals(node.name)).findAny().orElse(null);
    }

    /** Null when there is none. */
    ClassNode get(String name) {
        return read.computeIfAbsent(name, unread -> Optional.ofNullable(read(name))).orElse(null);
    }

    private ClassNode read(String name) {
        try (InputStream content = open(name)) {
            if (content == null) {
                return null;
            }
            ClassNode node = new ClassNode();
            new ClassReader(content).accept(node, ClassReader.SKIP_FRAMES);
            return node.name.equals(name) ? node : null;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private InputStream open(String name) throws IOException {
        InputStream inJdk = JDK.getResourceAsStream(name + ".class");
        if (inJdk != null) {
            ofJdk.add(name);
            return inJdk;
        }
        JavaFileObject file = files.getJavaFileForInput(
                StandardLocation.CLASS_PATH, name.replace('/', '.'), JavaFileObject.Kind.CLASS);
        return file == null ? null : file.openInputStream();
    }

    /** Takes a name with dots, also between a class and its member class. */
    ClassNode canonical(String name) {
        StringBuilder binary = new StringBuilder(name.replace('.', '/'));
        while (get(binary.toString()) == null && binary.lastIndexOf("/") >= 0) {
            binary.setCharAt(binary.lastIndexOf("/"), '$');
        }
        return get(binary.toString());
    }

    void addOwn(ClassNode node) {
        own.add(node.name);
        read.put(node.name, Optional.of(node));
    }

    /** Whether it is one of the snippet's. */
    boolean isOwn(String name) {
        return own.contains(name);
    }

    /** The JVM may have its members elsewhere than they are written, or with other access. */
    boolean wasSwapped(String name) {
        return swapped.contains(name.replace('/', '.'));
    }

    boolean isJdk(String name) {
        return get(name) != null && ofJdk.contains(name);
    }

    /** Whether the JVM lets a class of another loader name the type. */
    boolean isVisible(Type type) {
        if (type.getSort() == Type.METHOD) {
            boolean all = isVisible(type.getReturnType());
            for (Type argument : type.getArgumentTypes()) {
                all &= isVisible(argument);
            }
            return all;
        }
        Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
        ClassNode node = element.getSort() == Type.OBJECT ? get(element.getInternalName()) : null;
        return node == null || isOwn(node.name) || has(node.access, Opcodes.ACC_PUBLIC);
    }

    boolean isVisible(String name) {
        return isVisible(Type.getObjectType(name));
    }

    /** The class, its superclasses, and then all their interfaces. */
    List<ClassNode> supertypes(ClassNode start) {
        List<ClassNode> all = new ArrayList<>();
        for (ClassNode node = start; node != null; node = node.superName == null ? null : get(node.superName)) {
            all.add(node);
        }
        for (int done = 0; done < all.size(); done++) {
            for (String name : all.get(done).interfaces) {
                if (get(name) != null && !all.contains(get(name))) {
                    all.add(get(name));
                }
            }
        }
        return all;
    }

    Set<String> memberNames(ClassNode start) {
        Set<String> names = new LinkedHashSet<>();
        for (ClassNode node : supertypes(start)) {
            node.fields.forEach(field -> names.add(field.name.replaceFirst("^val\\$", "")));
            node.methods.forEach(method -> names.add(method.name));
        }
        return names;
    }
}
