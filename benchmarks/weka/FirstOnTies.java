import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;

/**
 * J48 whose cross-validation sees its own predictions. J48 gives equally probable classes to the
 * first, while Weka's evaluation reads the probabilities again and lets rounding choose.
 */
public class FirstOnTies extends Classifier {
    private J48 tree;

    @Override
    public void buildClassifier(Instances table) throws Exception {
        tree = new J48();
        tree.buildClassifier(table);
    }

    @Override
    public double[] distributionForInstance(Instance row) throws Exception {
        double[] chosen = new double[row.numClasses()];
        chosen[(int) tree.classifyInstance(row)] = 1;
        return chosen;
    }
}
