package dev.hotproof.compiler;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import javax.annotation.processing.Processor;
import javax.tools.JavaCompiler;

/** Keeps annotation processors' classes loaded between compiles. Each compile gets new instances, as javac requires. */
final class Processors {
    private final Map<List<File>, URLClassLoader> loaders = new HashMap<>();
    private final Map<List<File>, String> revisions = new HashMap<>();

    List<Processor> of(Job job, JavaCompiler javac) throws IOException, ReflectiveOperationException {
        List<Processor> found = new ArrayList<>();
        if (job.processorPath.isEmpty()) {
            return found;
        }
        ClassLoader loader = loader(job, javac);
        if (job.processorNames.isEmpty()) {
            ServiceLoader.load(Processor.class, loader).forEach(found::add);
        }
        for (String name : job.processorNames) {
            found.add(loader.loadClass(name).asSubclass(Processor.class).getConstructor().newInstance());
        }
        return found;
    }

    /** Lombok asks for every annotation, but only ever changes the file that it is given. */
    static List<String> triggers(List<Processor> processors) {
        List<String> annotations = new ArrayList<>();
        for (Processor processor : processors) {
            if (!processor.getClass().getName().startsWith("lombok.")) {
                annotations.addAll(processor.getSupportedAnnotationTypes());
            }
        }
        return annotations;
    }

    private ClassLoader loader(Job job, JavaCompiler javac) throws IOException {
        StringBuilder revision = new StringBuilder(job.processorRevision);
        List<URL> urls = new ArrayList<>();
        for (File entry : job.processorPath) {
            revision.append(' ').append(entry.isFile() ? entry.lastModified() : 0);
            urls.add(entry.toURI().toURL());
        }
        if (!revision.toString().equals(revisions.put(job.processorPath, revision.toString()))) {
            // From Java 9 the platform loader leads to javac, and hides this helper's own ASM.
            ClassLoader parent = System.getProperty("java.specification.version").startsWith("1.")
                    ? javac.getClass().getClassLoader()
                    : ClassLoader.getSystemClassLoader().getParent();
            URLClassLoader replaced = loaders.put(job.processorPath, new URLClassLoader(urls.toArray(new URL[0]), parent));
            if (replaced != null) {
                replaced.close();
            }
        }
        return loaders.get(job.processorPath);
    }
}
