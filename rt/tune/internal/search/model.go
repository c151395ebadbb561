package search

import "math"

const (
	// lengthScale is the distance over which times stop being alike.
	lengthScale = 1.5
	// noise is the variance of one measurement, as a share of that between points.
	noise = 0.005
)

// model is a Gaussian process: it predicts a value at any coordinates from those that it
// has been given, and says how unsure it is. Values should have mean 0 and variance 1.
type model struct {
	inputs [][]float64
	// factor is the Cholesky factor L of the inputs' covariances, row by row.
	factor [][]float64
	// weights solves L × weights = values.
	weights []float64
}

// covariance is Matérn's function of order 3/2.
func covariance(a, b []float64) float64 {
	d := math.Sqrt(3) * distance(a, b) / lengthScale
	return (1 + d) * math.Exp(-d)
}

// prediction is kept up to date as a model grows, for the cost of one row each time.
type prediction struct {
	at             []float64
	row            []float64 // what the factor's next row would be, less its diagonal
	mean, variance float64
}

func newPrediction(at []float64) *prediction { return &prediction{at: at, variance: 1} }

// update takes the values into account that m has been given since the last call.
func (p *prediction) update(m *model) {
	for i := len(p.row); i < len(m.inputs); i++ {
		x := covariance(p.at, m.inputs[i])
		for j, earlier := range p.row {
			x -= m.factor[i][j] * earlier
		}
		x /= m.factor[i][i]
		p.row = append(p.row, x)
		p.mean += x * m.weights[i]
		p.variance = max(p.variance-x*x, 0)
	}
}

func (m *model) add(at []float64, value float64) {
	p := newPrediction(at)
	p.update(m)
	diagonal := math.Sqrt(p.variance + noise)
	m.inputs, m.factor = append(m.inputs, at), append(m.factor, append(p.row, diagonal))
	m.weights = append(m.weights, (value-p.mean)/diagonal)
}

// improvement returns by how much the value is expected to be below best.
func (p *prediction) improvement(best float64) float64 {
	spread := math.Sqrt(p.variance) + 1e-9
	z := (best - p.mean) / spread
	below, density := math.Erfc(-z/math.Sqrt2)/2, math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
	return spread * (z*below + density)
}
