package dev.executors.diagnosis;

import java.util.List;
import java.util.Optional;

/** Finds the application's code in a stack: any class outside the JDK, the pool and the well-known libraries. */
final class Frames {
    private static final int MAX_FRAMES = 40;
    private static final List<String> JDK = List.of("java.", "javax.", "jdk.", "sun.", "com.sun.");
    private static final List<String> LIBRARIES = List.of(
            "ch.qos.logback.",
            "com.amazonaws.",
            "com.fasterxml.",
            "com.github.benmanes.",
            "com.google.common.",
            "com.microsoft.sqlserver.",
            "com.mongodb.",
            "com.mysql.",
            "com.rabbitmq.",
            "com.zaxxer.",
            "feign.",
            "io.github.resilience4j.",
            "io.grpc.",
            "io.lettuce.",
            "io.micrometer.",
            "io.netty.",
            "io.opentelemetry.",
            "jakarta.",
            "kotlin.",
            "kotlinx.",
            "okhttp3.",
            "okio.",
            "oracle.",
            "org.apache.",
            "org.aspectj.",
            "org.eclipse.",
            "org.h2.",
            "org.hibernate.",
            "org.jooq.",
            "org.mariadb.",
            "org.postgresql.",
            "org.slf4j.",
            "org.springframework.",
            "reactor.",
            "redis.clients.",
            "scala.",
            "software.amazon.",
            "tools.jackson.");

    private Frames() {}

    /** The stack without the frames of lambdas' hidden classes. Only some JVM calls report those frames. */
    static List<StackTraceElement> visible(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> !frame.getClassName().contains("$$Lambda"))
                .toList();
    }

    /** The innermost frame of the application. If there is none, that of a library, or else the top frame. */
    static Optional<StackTraceElement> mostRelevant(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> isApplication(frame.getClassName()))
                .findFirst()
                .or(() -> stack.stream().filter(Frames::isTaskCode).findFirst())
                .or(() -> stack.stream().findFirst());
    }

    /** The application's outermost method, such as {@code Orders.place}. Servlet filters, which every request passes, do not count. */
    static Optional<String> entryPoint(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> isApplication(frame.getClassName())
                        && !frame.getMethodName().startsWith("doFilter"))
                .reduce((inner, outer) -> outer)
                .map(frame -> frame.getClassName().replaceFirst(".*\\.", "") + "."
                        + frame.getMethodName().replaceFirst("^lambda\\$(.+)\\$\\d+$", "$1"));
    }

    /** Whether a frame is neither the JDK's nor the pool's. A worker that has none is between two tasks. */
    static boolean isTaskCode(StackTraceElement frame) {
        return !isJdkOrPool(frame.getClassName());
    }

    static String method(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }

    /** Formats a frame so that IDEs can link it: without the class loader and the module. */
    static String format(StackTraceElement frame) {
        return new StackTraceElement(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
                .toString();
    }

    /** The top of a stack, without the frames below the task, which are the same for every worker. */
    static List<String> format(List<StackTraceElement> stack) {
        int end = stack.size();
        while (end > 0 && !isTaskCode(stack.get(end - 1))) {
            end--;
        }
        return stack.stream()
                .limit(end == 0 ? MAX_FRAMES : Math.min(MAX_FRAMES, end))
                .map(Frames::format)
                .toList();
    }

    static boolean startsWithAny(String className, List<String> prefixes) {
        return prefixes.stream().anyMatch(className::startsWith);
    }

    /** A name with {@code $$} belongs to a generated class, such as a proxy. */
    private static boolean isApplication(String className) {
        return !isJdkOrPool(className) && !startsWithAny(className, LIBRARIES) && !className.contains("$$");
    }

    private static boolean isJdkOrPool(String className) {
        return startsWithAny(className, JDK) || EngineNames.isPoolClass(className);
    }
}
