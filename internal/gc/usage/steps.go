package usage

import "time"

// Step is a part of a pause.
type Step struct {
	Name string
	End  time.Time
}

// EndStep names what the pause that is being recorded has done since its last step.
func (r *Recorder) EndStep(name string) { r.steps = append(r.steps, Step{name, time.Now()}) }
