package dev.hotproof.agent.jvm;

import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.net.URL;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Locale;

/** Reads class files and other resources as a class loader would. */
public final class Resources {
    private static final int LARGEST_CLASS_FILE = 16 << 20;

    private Resources() {}

    /** Null when the loader has no such file. */
    public static byte[] classFile(ClassLoader loader, String className) {
        ClassLoader source = loader == null ? ClassLoader.getSystemClassLoader() : loader;
        try {
            InputStream in = source.getResourceAsStream(className.replace('.', '/') + ".class");
            return in == null ? null : readAll(in);
        } catch (IOException | RuntimeException unreadable) {
            return null;
        }
    }

    public static byte[] readAll(InputStream stream) throws IOException {
        try (InputStream in = stream) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            byte[] buffer = new byte[8192];
            for (int read; (read = in.read(buffer)) >= 0; ) {
                out.write(buffer, 0, read);
                if (out.size() > LARGEST_CLASS_FILE) {
                    throw new IOException("A class file is larger than 16 MiB");
                }
            }
            return out.toByteArray();
        }
    }

    public static JsonObject describe(ClassLoader loader, String name)
            throws IOException, NoSuchAlgorithmException {
        URL url = loader.getResource(name);
        boolean isFile = url != null && url.getProtocol().equals("file");
        JsonObject resource = new JsonObject();
        resource.addProperty("name", name);
        resource.addProperty("sha256", url == null ? null : sha256(url));
        resource.addProperty("modifiedAt", isFile ? Long.valueOf(new File(ClassPath.pathOf(url)).lastModified()) : null);
        resource.addProperty("restartedAt", Restarts.startedAt());
        return resource;
    }

    private static String sha256(URL url) throws IOException, NoSuchAlgorithmException {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        try (InputStream in = url.openStream()) {
            byte[] buffer = new byte[8192];
            for (int read; (read = in.read(buffer)) >= 0; ) {
                digest.update(buffer, 0, read);
            }
        }
        return String.format(Locale.ROOT, "%064x", new BigInteger(1, digest.digest()));
    }
}
