package dev.executors.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FramesTest {
    @Test
    void theApplicationIsInItsOwnPackagesWhateverTheyAreCalled() {
        List<StackTraceElement> stack = stack(
                "java.net.Socket.read",
                "org.springframework.samplesdb.Driver.query",
                "org.springframework.samples.Owners$$SpringCGLIB$$0.find",
                "org.springframework.samples.web.OwnerController.show",
                "org.springframework.web.servlet.DispatcherServlet.service");

        WatchedPools watched = new WatchedPools(List.of("org.springframework.samples"));
        assertThat(Frames.mostRelevant(stack)).contains(stack.get(3));
        assertThat(Frames.entryPoint(stack)).contains("OwnerController.show");

        watched.close();
        assertThat(Frames.entryPoint(stack)).isEmpty();
    }

    @Test
    void withNoPackagesItIsWhatTheFrameworkCalledAndNoLibraryThatThisCalls() {
        List<StackTraceElement> stack = stack(
                "java.util.concurrent.locks.LockSupport.park",
                "com.alibaba.druid.pool.DruidDataSource.takeLast",
                "com.shop.stock.Stock.count",
                "com.shop.web.Checkout.pay",
                "com.alibaba.druid.support.WebStatFilter.doFilter",
                "org.apache.catalina.core.StandardWrapperValve.invoke",
                "java.lang.Thread.run");

        assertThat(Frames.mostRelevant(stack)).contains(stack.get(2));
        assertThat(Frames.entryPoint(stack)).contains("Checkout.pay");
    }

    @Test
    void theApplicationsFramesAreShownUnderADeepLibrary() {
        Stream<String> library =
                Stream.generate(() -> "org.hibernate.Loader.load").limit(60);
        Stream<String> own = Stream.of(
                "com.shop.Stock.count",
                "com.shop.Stock.check",
                "org.springframework.aop.Proxy.invoke",
                "com.shop.Checkout.pay");

        assertThat(Frames.format(stack(Stream.concat(library, own).toArray(String[]::new))))
                .hasSize(45)
                .endsWith(
                        "...",
                        "com.shop.Stock.count(File.java:1)",
                        "com.shop.Stock.check(File.java:1)",
                        "...",
                        "com.shop.Checkout.pay(File.java:1)");
    }

    private static List<StackTraceElement> stack(String... methods) {
        return Stream.of(methods)
                .map(method -> {
                    int dot = method.lastIndexOf('.');
                    return new StackTraceElement(method.substring(0, dot), method.substring(dot + 1), "File.java", 1);
                })
                .toList();
    }
}
