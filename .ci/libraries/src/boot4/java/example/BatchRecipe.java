package example;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.job.parameters.JobParameters;
import org.springframework.batch.core.launch.JobOperator;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.Step;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.infrastructure.item.Chunk;
import org.springframework.batch.infrastructure.item.ItemProcessor;
import org.springframework.batch.infrastructure.item.ItemReader;
import org.springframework.batch.infrastructure.item.ItemWriter;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.transaction.PlatformTransactionManager;

/** The step as Spring Batch 6 builds it, and a job that the tests launch. */
class BatchRecipe {
    static final int VERSION = 6;

    interface Items extends ItemReader<Integer>, ItemProcessor<Integer, Integer>, ItemWriter<Integer> {
        void written(List<? extends Integer> items);

        @Override
        default void write(Chunk<? extends Integer> chunk) {
            written(chunk.getItems());
        }
    }

    /** Runs the job on the calling thread. It gives the status, and what the step failed with. */
    interface Launcher extends Callable<String> {}

    // The page shows from here
    @Bean
    Step importStep(
            JobRepository repository, PlatformTransactionManager transactions, Items items, AsyncTaskExecutor imports) {
        return new StepBuilder("import", repository)
                .<Integer, Integer>chunk(10)
                .transactionManager(transactions)
                .reader(items)
                .processor(items)
                .writer(items)
                .taskExecutor(imports)
                .build();
    }
    // to here.

    @Bean
    Launcher launcher(JobRepository repository, JobOperator jobOperator, Step importStep) {
        return () -> {
            var job = new JobBuilder(UUID.randomUUID().toString(), repository)
                    .start(importStep)
                    .build();
            var execution = jobOperator.start(job, new JobParameters());
            return execution.getStatus() + " " + execution.getExitStatus().getExitDescription();
        };
    }
}
