package dev.executors.boot;

import dev.executors.internal.Log;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Boot's {@link OutputCaptureExtension}, with an output that first waits for our lines, which are written in the background. */
public final class CapturedLog
        implements BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback, ParameterResolver {
    private final OutputCaptureExtension boot = BeanUtils.instantiateClass(OutputCaptureExtension.class);

    public static void flush() {
        Log.flush(Duration.ofSeconds(20));
    }

    @Override
    public void beforeAll(ExtensionContext context) throws Exception {
        flush();
        boot.beforeAll(context);
    }

    @Override
    public void afterAll(ExtensionContext context) throws Exception {
        boot.afterAll(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        boot.beforeEach(context);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        flush();
        boot.afterEach(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return boot.supportsParameter(parameter, context);
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        CapturedOutput output = (CapturedOutput) Objects.requireNonNull(boot.resolveParameter(parameter, context));
        return new CapturedOutput() {
            @Override
            public String getAll() {
                flush();
                return output.getAll();
            }

            @Override
            public String getOut() {
                flush();
                return output.getOut();
            }

            @Override
            public String getErr() {
                flush();
                return output.getErr();
            }

            @Override
            public String toString() {
                return getAll();
            }
        };
    }
}
