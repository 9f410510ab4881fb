import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Scanner;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** For each line "ROOT(tab)FILE(tab)FILE...", prints javac's errors. One warm JVM serves all. */
public class Errors {
  public static void main(String[] arguments) throws Exception {
    for (var lines = new Scanner(System.in); lines.hasNextLine(); System.out.println()) {
      String[] fields = lines.nextLine().split("\t");
      Path root = Path.of(fields[0]);
      print(root, Arrays.stream(fields).skip(1).map(root::resolve).toArray(Path[]::new));
    }
  }

  static void print(Path root, Path[] paths) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var found = new DiagnosticCollector<JavaFileObject>();
    // It goes on after errors, since no dependency is installed. Release 8 knows no modules.
    var options = List.of("-source", "8", "-proc:none", "-implicit:none", "-Xmaxerrs", "100000",
        "-Xdiags:verbose", "-XDshould-stop.ifError=ATTR", "-XDshould-stop.ifNoError=ATTR",
        "-sourcepath", sourcePath(root));
    try (var files = compiler.getStandardFileManager(found, Locale.ROOT, StandardCharsets.UTF_8)) {
      compiler.getTask(null, files, found, options, null, files.getJavaFileObjects(paths)).call();
    }
    for (var error : found.getDiagnostics()) {
      if (error.getSource() != null && error.getKind() == Diagnostic.Kind.ERROR) {
        String message = error.getMessage(Locale.ROOT).replaceAll("\\s+", " ");
        String place = error.getSource().getName() + "\t" + error.getLineNumber();
        System.out.println(place + "\t" + error.getCode() + "\t" + message);
      }
    }
  }

  /** The folders src/main/java and src/test/java of every module. */
  static String sourcePath(Path root) throws Exception {
    try (var paths = Files.walk(root, 5)) {
      var roots = paths.filter(path -> path.endsWith("main/java") || path.endsWith("test/java"));
      return String.join(File.pathSeparator, roots.map(Path::toString).sorted().toList());
    }
  }
}
