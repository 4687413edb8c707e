package dev.hotproof.compiler.snippet;

import static dev.hotproof.compiler.snippet.Library.has;
import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.ForwardingJavaFileObject;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.JavaFileObject.Kind;
import javax.tools.StandardLocation;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.signature.SignatureReader;
import org.objectweb.asm.signature.SignatureWriter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Shows javac the target's classes with what a snippet needs made public. Members are opened by name, and only once
 * javac has refused them, since opening more would change which overload it chooses.
 */
final class Opening extends ForwardingJavaFileManager<JavaFileManager> {
    /** Ends the name of a method's double, a call of which stands for a call through {@code super}. */
    static final String SUPER = "$super";
    private static final Pattern VARIABLE = Pattern.compile("(?<![\\w/$.])[BCDFIJSZ]*(T([\\w$]+);)");

    /** Members of any class, and classes of the JDK. */
    final Set<String> names = new HashSet<>();
    final Set<String> calledThroughSuper = new HashSet<>();
    private final String nest;

    /** {@code nest} is the top-level class whose private members the text may use anyway. */
    Opening(JavaFileManager files, String nest) {
        super(files);
        this.nest = nest;
    }

    private final class Opened extends ForwardingJavaFileObject<JavaFileObject> {
        final String binaryName;
        private final boolean isJdk;

        Opened(JavaFileObject file, String binaryName, boolean isJdk) {
            super(file);
            this.binaryName = binaryName;
            this.isJdk = isJdk;
        }

        @Override
        public InputStream openInputStream() throws IOException {
            ClassNode node = new ClassNode();
            try (InputStream content = super.openInputStream()) {
                new ClassReader(content).accept(node, ClassReader.SKIP_CODE);
            }
            open(node, isJdk);
            ClassWriter writer = new ClassWriter(0);
            node.accept(writer);
            return new ByteArrayInputStream(writer.toByteArray());
        }
    }

    @Override
    public Iterable<JavaFileObject> list(Location location, String packageName, Set<Kind> kinds, boolean recurse)
            throws IOException {
        Iterable<JavaFileObject> found = super.list(location, packageName, kinds, recurse);
        boolean isJdk = location != StandardLocation.CLASS_PATH;
        if (isJdk && names.isEmpty() && calledThroughSuper.isEmpty() && !isHome(packageName.replace('.', '/'))) {
            return found;
        }
        List<JavaFileObject> files = new ArrayList<>();
        for (JavaFileObject file : found) {
            boolean isClass = file.getKind() == Kind.CLASS && !file.getName().contains("-info.class");
            files.add(isClass ? new Opened(file, super.inferBinaryName(location, file), isJdk) : file);
        }
        return files;
    }

    @Override
    public String inferBinaryName(Location location, JavaFileObject file) {
        return file instanceof Opened ? ((Opened) file).binaryName : super.inferBinaryName(location, file);
    }

    @Override
    public boolean isSameFile(FileObject one, FileObject other) {
        return one.toUri().equals(other.toUri());
    }

    private boolean isHome(String packageName) {
        return packageName.equals(Library.packageOf(nest));
    }

    private void open(ClassNode node, boolean isJdk) {
        // A minor version marks a class as using preview features.
        node.version &= 0xffff;
        boolean isOpen = !isJdk || isHome(Library.packageOf(node.name));
        if (isOpen || names.contains(node.name.replaceFirst(".*[/$]", ""))) {
            node.access |= ACC_PUBLIC;
        }
        if (isOpen) {
            lift(node);
        }
        for (InnerClassNode inner : node.innerClasses) {
            inner.access = isOpen || names.contains(inner.innerName) ? opened(inner.access) : inner.access;
        }
        boolean isInNest = node.name.equals(nest) || node.name.startsWith(nest + "$");
        for (FieldNode field : node.fields) {
            if (isInNest && (field.name.startsWith("this$") || field.name.startsWith("val$"))) {
                field.access &= ~ACC_SYNTHETIC;
            }
            field.access = isInNest || names.contains(field.name) ? opened(field.access) : field.access;
        }
        for (MethodNode method : new ArrayList<>(node.methods)) {
            if (has(method.access, ACC_SYNTHETIC)) {
                continue;
            }
            if (calledThroughSuper.contains(method.name) && !has(method.access, ACC_ABSTRACT | ACC_STATIC)) {
                String[] thrown = method.exceptions.toArray(new String[0]);
                node.visitMethod(opened(method.access), method.name + SUPER, method.desc, method.signature, thrown);
            }
            if (isInNest && has(method.access, ACC_PRIVATE) || names.contains(method.name)) {
                method.access = opened(method.access);
            }
        }
    }

    private static int opened(int access) {
        return access & ~(ACC_PRIVATE | ACC_PROTECTED) | ACC_PUBLIC;
    }

    /** Makes local and anonymous classes top-level ones, whose constructors then show all their parameters. */
    private static void lift(ClassNode node) {
        node.innerClasses.removeIf(inner -> inner.outerName == null);
        if (node.outerClass == null) {
            return;
        }
        node.outerClass = null;
        Set<String> declared = new HashSet<>();
        node.signature = node.signature == null ? null : withoutOuterVariables(node.signature, declared);
        for (FieldNode field : node.fields) {
            field.signature = selfContained(field.signature, declared) ? field.signature : null;
        }
        for (MethodNode method : node.methods) {
            boolean isConstructor = method.name.equals("<init>");
            method.signature = !isConstructor && selfContained(method.signature, declared) ? method.signature : null;
            method.parameters = null;
            method.visibleParameterAnnotations = null;
            method.invisibleParameterAnnotations = null;
        }
    }

    private static boolean selfContained(String signature, Set<String> declared) {
        return signature != null && withoutOuterVariables(signature, new HashSet<>(declared)).equals(signature);
    }

    /** Puts Object for each type variable that is not declared, and adds those that the signature declares. */
    private static String withoutOuterVariables(String signature, Set<String> declared) {
        new SignatureReader(signature).accept(new SignatureWriter() {
            @Override
            public void visitFormalTypeParameter(String name) {
                declared.add(name);
            }
        });
        StringBuilder result = new StringBuilder(signature);
        Matcher variable = VARIABLE.matcher(signature);
        while (variable.find()) {
            if (!declared.contains(variable.group(2))) {
                int shift = result.length() - signature.length();
                result.replace(variable.start(1) + shift, variable.end(1) + shift, "Ljava/lang/Object;");
            }
        }
        return result.toString();
    }
}
