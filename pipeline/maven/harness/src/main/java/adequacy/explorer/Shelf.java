package adequacy.explorer;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A class path whose classes are rewritten once, and can be loaded anew any number of times. */
final class Shelf {
  private final URLClassLoader finder;
  private final boolean confined;
  private final Map<String, Optional<byte[]>> classes = new ConcurrentHashMap<>();

  Shelf(List<String> classPath, boolean confined) throws IOException {
    URL[] locations = new URL[classPath.size()];
    for (int each = 0; each < locations.length; each++) {
      locations[each] = new File(classPath.get(each)).toURI().toURL();
    }
    finder = new URLClassLoader(locations, null);
    this.confined = confined;
  }

  /** It sees the JDK and the hooks, and none of the harness's own libraries. */
  ClassLoader newLoader() {
    ClassLoader loader =
        new ClassLoader(ClassLoader.getSystemClassLoader().getParent()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals(Hooks.class.getName())) {
              return Hooks.class;
            }
            byte[] bytes = classes.computeIfAbsent(name, Shelf.this::read).orElse(null);
            if (bytes == null) {
              throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
          }

          @Override
          protected URL findResource(String name) {
            return finder.findResource(name);
          }

          @Override
          protected Enumeration<URL> findResources(String name) throws IOException {
            return finder.findResources(name);
          }
        };
    Thread.currentThread().setContextClassLoader(loader);
    return loader;
  }

  private Optional<byte[]> read(String name) {
    URL found = finder.findResource(name.replace('.', '/') + ".class");
    if (found == null) {
      return Optional.empty();
    }
    try (InputStream in = found.openStream()) {
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      byte[] chunk = new byte[8192];
      for (int length; (length = in.read(chunk)) >= 0; ) {
        all.write(chunk, 0, length);
      }
      return Optional.ofNullable(Rewriter.rewrite(all.toByteArray(), confined));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
