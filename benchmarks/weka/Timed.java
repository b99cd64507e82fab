import java.io.BufferedReader;
import java.io.FileReader;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.GreedyStepwise;
import weka.attributeSelection.SymmetricalUncertAttributeEval;
import weka.attributeSelection.WrapperSubsetEval;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/**
 * Times Weka without Java's start or the reading of the table.
 *
 * <p>JOB TABLE.arff LIMIT_SECONDS repeats a quick job. With SAMPLE.arff WARMING_SECONDS RUNS after
 * those, it warms up on the sample and then times that many runs.
 */
public class Timed {
    /** A quick job is repeated for this long, so that Java has compiled it. */
    static final double WARMING_SECONDS = 2;

    public static void main(String[] arguments) throws Exception {
        Callable<Object> job = job(arguments[0], read(arguments[1]));
        long limit = (long) Double.parseDouble(arguments[2]);
        double seconds = WARMING_SECONDS;
        int runs = 1;
        if (arguments.length > 3) {
            Callable<Object> sample = job(arguments[0], read(arguments[3]));
            least(sample, 1, Double.parseDouble(arguments[4]), limit);
            seconds = 0;
            runs = Integer.parseInt(arguments[5]);
        }
        System.out.println(least(job, runs, seconds, limit));
        System.exit(0);
    }

    static Instances read(String file) throws Exception {
        Instances table = new Instances(new BufferedReader(new FileReader(file)));
        table.setClassIndex(table.numAttributes() - 1);
        return table;
    }

    /** The least time of at least this many runs, which together last at least this long. */
    static double least(Callable<Object> job, int runs, double duration, long limit)
            throws InterruptedException {
        var thread = Executors.newSingleThreadExecutor();
        double least = Double.POSITIVE_INFINITY;
        try {
            for (double spent = 0; runs > 0 || spent < duration; runs--) {
                double seconds = thread.submit(() -> time(job)).get(limit, TimeUnit.SECONDS);
                least = Math.min(least, seconds);
                spent += seconds + 1e-3;
            }
        } catch (TimeoutException stopped) {
            // The least time so far stands.
        } catch (ExecutionException failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        return least;
    }

    static double time(Callable<Object> job) throws Exception {
        long start = System.nanoTime();
        job.call();
        return (System.nanoTime() - start) / 1e9;
    }

    static Callable<Object> job(String name, Instances table) throws Exception {
        J48 tree = new J48();
        switch (name) {
            case "SU":
                return () -> {
                    var evaluator = new SymmetricalUncertAttributeEval();
                    evaluator.buildEvaluator(table);
                    for (int feature = 0; feature < table.classIndex(); feature++) {
                        evaluator.evaluateAttribute(feature);
                    }
                    return evaluator;
                };
            case "tree fit":
                return () -> {
                    tree.buildClassifier(table);
                    return tree;
                };
            case "tree predict":
                tree.buildClassifier(table);
                return () -> {
                    double sum = 0;
                    for (int row = 0; row < table.numInstances(); row++) {
                        sum += tree.classifyInstance(table.instance(row));
                    }
                    return sum;
                };
            default:
                return () -> {
                    var evaluator = new WrapperSubsetEval();
                    evaluator.setClassifier(tree);
                    evaluator.buildEvaluator(table);
                    if (name.equals("best-first")) {
                        return new BestFirst().search(evaluator, table);
                    }
                    var search = new GreedyStepwise();
                    search.setSearchBackwards(name.equals("backward"));
                    return search.search(evaluator, table);
                };
        }
    }
}
